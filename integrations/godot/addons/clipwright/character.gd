@tool
class_name ClipwrightCharacter
extends RefCounted
## A loaded character: frame data and clips, shared by all of its players and never changed by them.

## A rebuild has been swapped in.
signal swapped

const Bundle = preload("loading/bundle.gd")
const ClipReader = preload("loading/clip_reader.gd")
const Glb = preload("loading/glb.gd")
const Names = preload("loading/names.gd")
const Source = preload("loading/source.gd")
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
## Null for an imported character, which has all of its packs.
var _source: Source
## The packs that have been asked for since the last rebuild, and whether each was loaded.
var _packs: Dictionary[String, bool] = {}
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


## Whether the state can be cancelled into another on that frame. [param condition] is what holds, such as "hit".
func can_cancel(state: String, frame: int, into: String, condition: String = "") -> bool:
	return _check_state(state) and _check_state(into) and _states[state].cancels_on(frame, into, condition)


## The boxes on that state frame, in the character's space. A state that has an aerial clip gives those on the ground.
func hitboxes_at(state: String, frame: int) -> Array[ClipwrightBox]:
	return _boxes_at("hitboxes", state, frame)


func hurtboxes_at(state: String, frame: int) -> Array[ClipwrightBox]:
	return _boxes_at("hurtboxes", state, frame)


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


## A copy that nothing drives, with the loaded clips in its child AnimationPlayer, for an AnimationTree of your own.
func create_scene() -> Node3D:
	if not _check_bundle():
		return null
	if not _bundle.scene:
		push_error("Clipwright: %s is imported, so it has no create_scene. Instantiate its .glb instead." % id)
		return null
	var scene: Node3D = _bundle.scene.instantiate()
	scene.add_child(_bundle.create_animation_player())
	return scene


## A mask's weight for the path of each track, to set an AnimationNode's filters by.
func mask_weights(mask: String) -> Dictionary[NodePath, float]:
	if _check_bundle() and Names.check(id, "mask", mask, data.get("masks", {})):
		return _bundle.mask_weights(mask)
	return {}


## Loads a pack's clips now, so that the game does not pause when it first plays one. False if that fails.
func load_pack(pack: String) -> bool:
	if not _check_bundle() or not Names.check(id, "pack", pack, data.get("packs", {})):
		return false
	if _source and not _packs.get(pack, false):
		var bytes: PackedByteArray = _source.read_checked(_entry.packs[pack])
		_packs[pack] = not bytes.is_empty()
		if bytes:
			ClipReader.new(_bundle).add_pack(Glb.new(bytes))
		else:
			push_error("Clipwright: " + _source.error)
	return _packs.get(pack, true)


## The name of a clip's animation, or that of the rest pose if it has none. A pack that fails is not tried again.
func _animation_of(clip: String) -> StringName:
	if not _bundle.animation_names.has(clip):
		var pack: String = data.clips.get(clip, {}).get("pack", "")
		if pack and not _packs.has(pack):
			load_pack(pack)
	return _bundle.animation_names.get(clip, Bundle.REST)


func _boxes_at(role: String, state: String, frame: int) -> Array[ClipwrightBox]:
	if frame < 1:
		push_error("Clipwright: a frame counts from 1, not %d." % frame)
	elif _check_state(state):
		return _states[state].boxes(false).at(role, frame)
	return []


## Whether there is such a state or clip. If not, that is reported as an error.
func _check_state(state: String) -> bool:
	return Names.check(id, "state or clip", state, _states)


func _swap(new_data: Dictionary, new_bundle: Bundle) -> void:
	data = new_data
	_bundle = new_bundle
	_packs.clear()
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
	for name: String in data.get("boxes", {}):
		var entry: Variant = data.boxes[name]
		_states[name].box_data = data.boxes[entry] if entry is String else entry
	swapped.emit()


func _check_bundle() -> bool:
	if not _bundle:
		push_error("Clipwright: %s was loaded with load_frame_data, which has no poses. Use load_character." % id)
	return _bundle != null
