@tool
class_name ClipwrightCharacter
extends RefCounted
## A loaded character: frame data and clips, shared by all of its players and never changed by them.

## A rebuild has been swapped in.
signal swapped

const Bundle = preload("loading/bundle.gd")
const Channel = preload("loading/channel.gd")
const Names = preload("loading/names.gd")
const State = preload("playing/state.gd")

const _DIRECTIONS: Dictionary = {"up": true, "down": true, "side": true}

var id: String
## The data file. As in all JSON that Godot reads, its numbers are floats.
var data: Dictionary
## Its last build failed, so this is an earlier one.
var stale: bool:
	get:
		return _entry.get("stale", false)

## Goes up with each rebuild that is swapped in.
var _revision: int = 0
var _entry: Dictionary
var _bundle: Bundle
var _states: Dictionary[String, State] = {}


func _init(character_id: String) -> void:
	id = character_id


## Empty on a frame that is in no window.
func window_at(state: String, frame: int) -> Dictionary:
	return _states[state].window(_states[state].window_index_at(frame)) if _check_state(state) else {}


## Whether the state, or its window on that frame, has the flag.
func has_flag(state: String, frame: int, flag: String) -> bool:
	return _check_state(state) and _states[state].has_flag(window_at(state, frame), flag)


## [param otherwise] is the answer where the game decides.
func is_actionable(state: String, frame: int, otherwise: bool = false) -> bool:
	return _check_state(state) and _states[state].is_actionable_on(frame, 0, otherwise)


## The state that the spec gives for a hit. [param direction] is side, up or down.
func reaction_to(hitstun: int, direction: String = "side", grounded: bool = false) -> String:
	if not Names.check("A hit", "direction", direction, _DIRECTIONS):
		return ""
	for reaction: Dictionary in data.get("hitReactions", []):
		if (
			hitstun <= reaction.get("maxFrames", hitstun)
			and direction == reaction.get("direction", direction)
			and grounded == reaction.get("grounded", grounded)
		):
			return reaction.state
	push_error("Clipwright: %s's spec has no hit reaction for %d frames, %s." % [id, hitstun, direction])
	return ""


## A copy that nothing drives, with every clip in its child AnimationPlayer, for an AnimationTree of your own.
func create_scene() -> Node3D:
	if not _check_bundle():
		return null
	var scene: Node3D = _bundle.scene.instantiate()
	var animation_player: AnimationPlayer = AnimationPlayer.new()
	animation_player.name = "AnimationPlayer"
	animation_player.add_animation_library("", _bundle.animations)
	scene.add_child(animation_player)
	return scene


## A mask's weight for the path of each track, to set an AnimationNode's filters by.
func mask_weights(mask: String) -> Dictionary[NodePath, float]:
	var weights: Dictionary[NodePath, float] = {}
	if _check_bundle() and Names.check(id, "mask", mask, data.get("masks", {})):
		var by_node: Dictionary[int, float] = {}
		for joint: int in data.joints.size():
			by_node[int(data.joints[joint].node)] = data.masks[mask][joint]
		for channel: Channel in _bundle.channels:
			# An object takes its bone's weight, and a skinned mesh's morphs take 1.
			var node: int = channel.node
			while node >= 0 and not by_node.has(node):
				node = _bundle.parents.get(node, -1)
			weights[channel.path] = by_node.get(node, 1.0)
	return weights


## Whether there is such a state or clip. If not, that is reported as an error.
func _check_state(state: String) -> bool:
	return Names.check(id, "state or clip", state, _states)


func _swap(new_data: Dictionary, new_bundle: Bundle) -> void:
	data = new_data
	_bundle = new_bundle
	_revision += 1
	# A state that a rebuild has lost stays as a missing one, so that whoever is playing it can go on.
	for name: String in _states:
		_states[name] = State.new(_states[name].data.merged({"clip": null, "air": null, "missing": true}, true), {})
	for name: String in data.states:
		_states[name] = State.new(data.states[name], data.clips)
	for name: String in data.clips:
		if not data.states.has(name):
			var play: String = "loop" if data.clips[name].has("loopStart") else "free"
			_states[name] = State.new({"clip": name, "play": play}, data.clips, true)
	swapped.emit()


func _check_bundle() -> bool:
	if not _bundle:
		push_error("Clipwright: %s was loaded with load_frame_data, which has no poses. Use load_character." % id)
	return _bundle != null
