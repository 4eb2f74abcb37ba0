@tool
class_name ClipwrightModel
extends Node3D
## One character in a scene, in the editor and in the game. Its meshes and clips are shared with the others.

## The model has been made: when the node is ready, and again after each rebuild.
signal loaded

enum Callback { IDLE, PHYSICS, MANUAL }

const Names = preload("loading/names.gd")
const PoseTree = preload("playing/pose_tree.gd")

@export_file_path("*.json") var manifest: String = ClipwrightLibrary.DEFAULT_MANIFEST:
	set(value):
		manifest = value
		_load()
@export var character_id: String:
	set(value):
		character_id = value
		_load()
## Plays at the start, and after any state that has no next one. Setting it starts the player again.
@export var default_state: String:
	set(value):
		default_state = value
		if player and (not value or character._check_state(value)):
			player.default_state = value
			player.reset()
			update(0.0)
## When time passes. With Manual, call [method update] yourself.
@export var callback: Callback = Callback.IDLE
## Takes up each rebuild as it is published, except in a release build.
@export var hot_reload: bool = true

## Null until the node is ready, and if the character cannot be loaded.
var character: ClipwrightCharacter
## Null as [member character] is. It stays the same through rebuilds.
var player: ClipwrightPlayer

var _library: ClipwrightLibrary
var _error: String
var _scene: Node3D
var _tree: PoseTree
var _layers: Dictionary[ClipwrightLayer, PackedStringArray] = {}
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


## Advances the player and the layers, and shows the pose.
func update(seconds: float) -> void:
	if player:
		player.advance(seconds)
	# A signal's handler may have unloaded the character.
	if player:
		_tree.show_pose(player._shown_clip(), player._shown_time(), seconds if is_finite(seconds) else 0.0)
		for socket_name: String in _sockets:
			_place_socket(socket_name)


## Plays a clip over the state and the earlier layers: added if it is additive, and else blended in.
## Null if there is no such clip or mask.
func add_layer(clip: String, mask: String = "", weight: float = 1.0) -> ClipwrightLayer:
	if not _check("clip", clip) or (mask and not _check("mask", mask)):
		return null
	var layer: ClipwrightLayer = ClipwrightLayer.new()
	layer.weight = weight
	_layers[layer] = PackedStringArray([clip, mask])
	_tree.set_layers(_layers)
	return layer


func remove_layer(layer: ClipwrightLayer) -> void:
	if _layers.erase(layer):
		_tree.set_layers(_layers)


## A node that follows a socket, to put a weapon in. It and its children stay through rebuilds.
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
	_scene = character._bundle.scene.instantiate()
	_tree = PoseTree.new(character)
	_scene.add_child(_tree)
	add_child(_scene, false, INTERNAL_MODE_FRONT)
	_tree.set_layers(_layers)
	update(0.0)
	_update_inspector()
	loaded.emit()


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


func _check(kind: String, wanted: String) -> bool:
	if not character:
		push_error("Clipwright: %s has no character. Set its character_id, and wait until it is ready." % name)
		return false
	return Names.check(character.id, kind, wanted, character.data.get(kind + "s", {}))


func _update_inspector() -> void:
	notify_property_list_changed()
	update_configuration_warnings()


func _validate_property(property: Dictionary) -> void:
	if property.name == "character_id" and _library:
		property.hint = PROPERTY_HINT_ENUM_SUGGESTION
		property.hint_string = ",".join(_library.ids)
	elif property.name == "default_state" and character:
		property.hint = PROPERTY_HINT_ENUM_SUGGESTION
		property.hint_string = ",".join(character._states.keys())


func _get_configuration_warnings() -> PackedStringArray:
	return [] if character else [_error if _error else "Choose a character."]
