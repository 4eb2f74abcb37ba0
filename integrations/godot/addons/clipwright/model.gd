@tool
class_name ClipwrightModel
extends ClipwrightActor
## A character that is loaded as the game runs, and again after each rebuild. It needs no import.

@export_file_path("*.json") var manifest: String = ClipwrightLibrary.DEFAULT_MANIFEST:
	set(value):
		manifest = value
		_load()
@export var character_id: String:
	set(value):
		character_id = value
		_load()
## Takes up each rebuild as it is published, except in a release build.
@export var hot_reload: bool = true

var _library: ClipwrightLibrary
var _error: String
var _sockets: Dictionary[String, Node3D] = {}


func _ready() -> void:
	_load()


func _process(delta: float) -> void:
	if _library and hot_reload and OS.is_debug_build():
		_library.poll()
		if not character and character_id in _library.ids and not _library.error:
			_load()
	if callback == Callback.IDLE:
		update(delta)


func _physics_process(delta: float) -> void:
	if callback == Callback.PHYSICS:
		update(delta)


func socket(socket_name: String) -> Node3D:
	if not _sockets.has(socket_name) and _check("socket", socket_name):
		_sockets[socket_name] = Node3D.new()
		add_child(_sockets[socket_name])
		_place_socket(socket_name)
	return _sockets.get(socket_name)


func _load() -> void:
	if not is_node_ready():
		return
	_unload()
	_library = ClipwrightLibrary.open(manifest)
	character = _library.load_character(character_id) if character_id else null
	_error = _library.error
	if character:
		player = ClipwrightPlayer.new(character, default_state)
		character.swapped.connect(_make_scene)
		_make_scene()
	_update_inspector()


func _unload() -> void:
	if character:
		character.swapped.disconnect(_make_scene)
	_drop_scene()
	_layers.clear()
	character = null
	player = null


func _drop_scene() -> void:
	if _scene:
		remove_child(_scene)
		_scene.queue_free()
	_scene = null


## The scene has no owner, so the editor does not save it.
func _make_scene() -> void:
	_drop_scene()
	_adopt(character._bundle.scene.instantiate())
	add_child(_scene, false, INTERNAL_MODE_FRONT)
	update(0.0)
	_update_inspector()
	loaded.emit()


func _show_pose(seconds: float) -> void:
	super(seconds)
	for socket_name: String in _sockets:
		_place_socket(socket_name)


func _place_socket(socket_name: String) -> void:
	var sockets: Dictionary = character.data.get("sockets", {})
	if sockets.has(socket_name):
		var path: NodePath = character._bundle.paths[int(sockets[socket_name].node)]
		_sockets[socket_name].transform = _placement_of(_scene.get_node(path), path.get_concatenated_subnames())


## In this node's space. A BoneAttachment3D catches up only at the end of the frame, so its bone is asked.
func _placement_of(node: Node3D, bone: String = "") -> Transform3D:
	if node == self:
		return Transform3D.IDENTITY
	if bone:
		var skeleton: Skeleton3D = node
		return _placement_of(skeleton) * skeleton.get_bone_global_pose(skeleton.find_bone(bone))
	if node is BoneAttachment3D:
		return _placement_of(node.get_parent(), (node as BoneAttachment3D).bone_name)
	return _placement_of(node.get_parent()) * node.transform


func _update_inspector() -> void:
	notify_property_list_changed()
	update_configuration_warnings()


func _validate_property(property: Dictionary) -> void:
	if property.name == "character_id" and _library:
		property.hint = PROPERTY_HINT_ENUM_SUGGESTION
		property.hint_string = ",".join(_library.ids)


func _get_configuration_warnings() -> PackedStringArray:
	return [] if character else [_error if _error else "Choose a character."]
