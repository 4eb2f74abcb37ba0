@tool
extends Node
## Brings the editor's open scenes safely through saves and imports.
##
## The editor takes whatever differs from an imported scene for the user's own change. A pose that it kept in that way
## would outlast a rebuild, and fall on other bones if the joints have changed. A mixer's `reset_on_save` is no help,
## since what it sets differs in the last bit.

const Bundle = preload("../loading/bundle.gd")

## Set while an import that is under way is announced again.
var is_announcing: bool = false

## The files of each import that is under way, from the outermost.
var _imports: Array[PackedStringArray] = []
var _files: EditorFileSystem = EditorInterface.get_resource_filesystem()


## Has the bundle note each property that a pose changes, as the import leaves it.
static func note_rest(root: Node3D, bundle: Bundle) -> void:
	var paths: Array[String] = []
	for attachment: Node in root.find_children("*", "BoneAttachment3D"):
		paths.append("%s:transform" % root.get_path_to(attachment))
	for channel: Bundle.Channel in bundle.channels:
		var holder: String = channel.path.get_concatenated_names()
		var part: String = channel.path.get_concatenated_subnames()
		if channel.type == Animation.TYPE_BLEND_SHAPE:
			paths.append("%s:blend_shapes/%s" % [holder, part])
		elif not part:
			paths.append(holder + ":transform")
		elif channel.type != Animation.TYPE_VALUE:
			var bone: int = (root.get_node(holder) as Skeleton3D).find_bone(part)
			for property: String in ["position", "rotation", "scale"]:
				paths.append("%s:bones/%d/%s" % [holder, bone, property])
		else:
			paths.append(str(channel.path))
	for path: NodePath in paths:
		bundle.rest_values[path] = root.get_node(path).get(path.get_concatenated_subnames())


func _enter_tree() -> void:
	_files.resources_reimporting.connect(_before_import)
	_files.resources_reimported.connect(_after_import)


func is_importing() -> bool:
	return not _imports.is_empty()


## Takes the pose off each imported character.
func rest() -> void:
	for scene: Node in EditorInterface.get_open_scene_roots():
		for root: Node in [scene] + scene.find_children("*", "Node3D", true, false):
			if root.has_meta(ClipwrightScene._BUNDLE):
				_rest_character(root, root.get_meta(ClipwrightScene._BUNDLE))


func _rest_character(root: Node, bundle: Bundle) -> void:
	for path: NodePath in bundle.rest_values:
		if root.has_node(path):
			root.get_node(path).set(path.get_concatenated_subnames(), bundle.rest_values[path])


func _before_import(paths: PackedStringArray) -> void:
	if not is_announcing:
		_imports.append(paths)
		if _imports.size() == 1:
			_announce_again()


## An import within another, as of a texture, makes the editor forget the scenes that it was going to reload.
func _after_import(_paths: PackedStringArray) -> void:
	_imports.pop_back()
	if _imports:
		_announce_again()


## The editor notes the user's changes when an import is announced, and it hears that before any plugin does.
func _announce_again() -> void:
	if Array(_imports[0]).any(_is_open_bundle):
		rest()
		is_announcing = true
		_files.resources_reimporting.emit(_imports[0])
		is_announcing = false


func _is_open_bundle(path: String) -> bool:
	return path.get_extension() == "glb" and ResourceLoader.has_cached(path)
