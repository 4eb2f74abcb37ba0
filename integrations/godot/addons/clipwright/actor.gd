@tool
@abstract
class_name ClipwrightActor
extends Node3D
## One character in a scene, with its player. A [ClipwrightScene] is imported, and a [ClipwrightModel] loads itself.

## The model has been made: when the node is ready, and again after each rebuild.
signal loaded

enum Callback { IDLE, PHYSICS, MANUAL }

const Look = preload("playing/look.gd")
const Names = preload("loading/names.gd")
const PoseTree = preload("playing/pose_tree.gd")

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
@export var worn_costume: String = Look.DEFAULT:
	set(value):
		if not _scene or _check_choice("costume", value):
			worn_costume = value
			_dress()
@export var worn_palette: String = Look.DEFAULT:
	set(value):
		if not _scene or _check_choice("palette", value):
			worn_palette = value
			_dress()

## Null until the node is ready, and if the character cannot be loaded.
var character: ClipwrightCharacter
## Null as [member character] is. It stays the same through rebuilds.
var player: ClipwrightPlayer

var _scene: Node3D
var _tree: PoseTree
var _layers: Dictionary[ClipwrightLayer, PackedStringArray] = {}


## Advances the player and the layers, and shows the pose.
func update(seconds: float) -> void:
	if player:
		player.advance(seconds)
	# A signal's handler may have unloaded the character.
	if player:
		_show_pose(seconds if is_finite(seconds) else 0.0)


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
@abstract func socket(socket_name: String) -> Node3D


## Takes up a copy of the character's model.
func _adopt(scene: Node3D) -> void:
	_scene = scene
	_tree = PoseTree.new(character)
	scene.add_child(_tree, false, INTERNAL_MODE_BACK)
	_tree.set_layers(_layers)
	_dress()


func _show_pose(seconds: float) -> void:
	_tree.show_pose(player._shown_clip(), player._shown_time(), seconds)


## A name that a rebuild has lost gives the default.
func _dress() -> void:
	if _scene:
		var costume: String = worn_costume if _check_choice("costume", worn_costume) else Look.DEFAULT
		var palette: String = worn_palette if _check_choice("palette", worn_palette) else Look.DEFAULT
		(_scene.get_node(character._bundle.look_path) as Look).wear(costume, palette)


func _choices_of(kind: String) -> Array:
	var listed: Variant = character.data.get(kind + "s", [Look.DEFAULT])
	return listed.keys() if listed is Dictionary else listed.duplicate()


func _check_choice(kind: String, wanted: String) -> bool:
	if wanted not in _choices_of(kind):
		push_error("Clipwright: " + Names.unknown(character.id, kind, wanted, _choices_of(kind)))
	return wanted in _choices_of(kind)


func _check(kind: String, wanted: String) -> bool:
	if not character:
		push_error("Clipwright: %s has no character. Wait until it is ready. A model needs a character_id." % name)
		return false
	return Names.check(character.id, kind, wanted, character.data.get(kind + "s", {}))


func _validate_property(property: Dictionary) -> void:
	if property.name == "default_state" and character:
		property.hint = PROPERTY_HINT_ENUM_SUGGESTION
		property.hint_string = ",".join(character._states.keys())
	elif property.name in ["worn_costume", "worn_palette"] and character:
		property.hint = PROPERTY_HINT_ENUM_SUGGESTION
		property.hint_string = ",".join(_choices_of(property.name.trim_prefix("worn_")))
