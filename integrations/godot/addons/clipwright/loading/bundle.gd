@tool
extends Resource
## A character's clips, and where the parts of its scene are. An imported scene stores it.

const Channel = preload("channel.gd")

const REST: StringName = &"RESET"

## The data file.
@export_storage var data: Dictionary
@export_storage var animations: AnimationLibrary = AnimationLibrary.new()
## Each loaded clip's name in `animations`.
@export_storage var animation_names: Dictionary[String, StringName] = {}
## In the order of every clip's tracks. Root motion and events follow them.
@export_storage var channels: Array[Channel] = []
## By glTF node. A root has no parent.
@export_storage var paths: Dictionary[int, NodePath] = {}
@export_storage var parents: Dictionary[int, int] = {}
@export_storage var socket_paths: Dictionary[String, NodePath] = {}
@export_storage var look_path: NodePath
@export_storage var events_path: NodePath
## Empty if no clip has extracted root motion.
@export_storage var root_motion_path: NodePath
## Only an imported bundle has these: the value at rest of each property that a pose changes.
@export_storage var rest_values: Dictionary[NodePath, Variant] = {}

## The model, with no AnimationPlayer. An imported bundle has none, since it is stored in its scene.
var scene: PackedScene


## Adds an animation under a name that is as near to `wanted` as the library allows, and returns that name.
func add_animation(wanted: String, animation: Animation) -> StringName:
	var free: String = RegEx.create_from_string(r"[/:,\[]").sub(wanted, "_", true)
	while animations.has_animation(free) or (free != wanted and data.clips.has(free)):
		free += "_"
	animations.add_animation(free, animation)
	return free


## A mask's weight for the path of each track.
func mask_weights(mask: String) -> Dictionary[NodePath, float]:
	var by_node: Dictionary[int, float] = {}
	for joint: int in data.joints.size():
		by_node[int(data.joints[joint].node)] = data.masks[mask][joint]
	var weights: Dictionary[NodePath, float] = {}
	for channel: Channel in channels:
		# An object takes its bone's weight, and a skinned mesh's morphs take 1.
		var node: int = channel.node
		while node >= 0 and not by_node.has(node):
			node = parents.get(node, -1)
		weights[channel.path] = by_node.get(node, 1.0)
	return weights


func create_animation_player() -> AnimationPlayer:
	var animation_player: AnimationPlayer = AnimationPlayer.new()
	animation_player.name = "AnimationPlayer"
	animation_player.add_animation_library("", animations)
	animation_player.root_motion_track = root_motion_path
	animation_player.root_motion_local = true
	return animation_player
