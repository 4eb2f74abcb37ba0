@tool
extends EditorImportPlugin
## Imports a published character's .glb as a scene, together with its data file and its packs.

const BundleReader = preload("../loading/bundle_reader.gd")
const ClipReader = preload("../loading/clip_reader.gd")
const Glb = preload("../loading/glb.gd")
const Imports = preload("imports.gd")
const OpenScenes = preload("open_scenes.gd")
const Source = preload("../loading/source.gd")
const Textures = preload("textures.gd")
const TreeBuilder = preload("tree_builder.gd")


func _get_importer_name() -> String:
	return Imports.IMPORTER


func _get_visible_name() -> String:
	return "Clipwright Character"


func _get_recognized_extensions() -> PackedStringArray:
	return ["glb"]


func _get_resource_type() -> String:
	return "PackedScene"


func _get_save_extension() -> String:
	return "scn"


## Raise this whenever the imported scene changes, so that projects import again after an update.
func _get_format_version() -> int:
	return 2


## Godot's own importer stays the default for every other .glb.
func _get_priority() -> float:
	return 0.1


func _get_import_order() -> int:
	return IMPORT_ORDER_SCENE


func _can_import_threaded() -> bool:
	return false


func _get_import_options(_path: String, _preset: int) -> Array[Dictionary]:
	return [{"name": Imports.BUILD, "default_value": ""}]


func _get_option_visibility(_path: String, _option: StringName, _options: Dictionary) -> bool:
	return false


func _import(path: String, stem: String, _options: Dictionary, _variants: Array[String], _made: Array[String]) -> Error:
	var saved: String = "%s.%s" % [stem, _get_save_extension()]
	var status: Error = _convert(path, saved)
	# After a failed import, the editor would turn a copy in an open scene into nodes of the user's own.
	if status != OK and ResourceLoader.has_cached(path) and FileAccess.file_exists(saved):
		push_warning("Clipwright: %s is open, so it stays as it was last imported." % path)
		Imports.retry_later.call_deferred(path)
		return OK
	return status


func _convert(path: String, saved: String) -> Error:
	var source: Source = Imports.source_of(path)
	var id: String = Imports.id_of(source, path) if source else ""
	if not id:
		return _fail("no manifest lists %s. Build the character again, or import the file as a Scene." % path)
	var files: Dictionary = source.read_character(id, true)
	if files.is_empty():
		return _fail(source.error)
	var glb: Glb = Glb.new(files.glb)
	if not glb.is_compact():
		Textures.extract(glb, path, self)
	var reader: BundleReader = BundleReader.new(glb, files.data)
	if reader.error:
		return _fail("%s %s" % [path, reader.error])
	var status: Error = _add_packs(reader, source, files.entry)
	if status == OK:
		status = _write(_finish_scene(reader), saved, files.entry.hash())
	reader.root.free()
	return status


func _add_packs(reader: BundleReader, source: Source, entry: Dictionary) -> Error:
	for file: Dictionary in entry.get("packs", {}).values():
		var bytes: PackedByteArray = source.read_checked(file)
		if bytes.is_empty():
			return _fail(source.error)
		ClipReader.new(reader.bundle).add_pack(Glb.new(bytes))
	return OK


func _finish_scene(reader: BundleReader) -> PackedScene:
	var root: Node3D = reader.root
	var data: Dictionary = reader.bundle.data
	var losses: PackedStringArray = reader.losses
	root.name = data.id
	root.set_script(ClipwrightScene)
	root.set_meta(ClipwrightScene._BUNDLE, reader.bundle)
	OpenScenes.note_rest(root, reader.bundle)
	var mixers: Array[AnimationMixer] = [reader.bundle.create_animation_player()]
	if data.has("controller"):
		var builder: TreeBuilder = TreeBuilder.new(reader.bundle)
		mixers.append(builder.tree)
		losses += builder.losses
	for mixer: AnimationMixer in mixers:
		mixer.reset_on_save = false
		root.add_child(mixer, true)
		mixer.owner = root
	if losses:
		var message: String = "Clipwright: %s is imported without these, which Godot cannot play: %s."
		push_warning(message % [data.id, "; ".join(losses)])
	var scene: PackedScene = PackedScene.new()
	scene.pack(root)
	return scene


## Godot derives the ids of a scene's resources from the file's name. The editor would load a new resource into the old
## one that has its id, where a value that is back at its default would stay as it was. So each build has its own name.
func _write(scene: PackedScene, saved: String, build: int) -> Error:
	var draft: String = "%s.%d.%s" % [saved, build, _get_save_extension()]
	var status: Error = ResourceSaver.save(scene, draft)
	return DirAccess.rename_absolute(draft, saved) if status == OK else status


func _fail(reason: String) -> Error:
	push_error("Clipwright: " + reason)
	return FAILED
