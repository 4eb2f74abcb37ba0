@tool
extends RefCounted
## Adds a .glb's clips to a bundle. They hold the file's own keys, so nothing is resampled at any frame rate.

const Bundle = preload("bundle.gd")
const Channel = preload("channel.gd")
const Clip = preload("../playing/clip.gd")
const Glb = preload("glb.gd")
const Owners = preload("../playing/owners.gd")

var _bundle: Bundle
var _fps: float


func _init(bundle: Bundle) -> void:
	_bundle = bundle
	_fps = bundle.data.fps


func rest_pose() -> Animation:
	var animation: Animation = Animation.new()
	for channel: Channel in _bundle.channels:
		animation.track_insert_key(_add_track(animation, channel.type, channel.path), 0.0, channel.rest)
	return animation


func add_bundle(glb: Glb) -> void:
	for clip: Dictionary in glb.clips():
		if _bundle.data.clips.has(clip.name):
			_add_clip(glb, clip, clip.channels)


## A pack's nodes are the character's joints, and it leaves out the channels that stay at rest.
func add_pack(glb: Glb) -> void:
	for clip: Dictionary in glb.json.animations:
		for channel: Dictionary in clip.channels:
			channel.target.node = _bundle.data.joints[channel.target.node].node
		_add_clip(glb, clip, clip.channels + clip.get("extras", {}).get("bundleChannels", []))


func _add_clip(glb: Glb, clip: Dictionary, channels: Array) -> void:
	var data: Dictionary = _bundle.data.clips[clip.name]
	var samplers: Dictionary[String, Dictionary] = {}
	for json: Dictionary in channels:
		samplers[Channel.target_of(json.target)] = clip.samplers[json.sampler]
	var animation: Animation = Animation.new()
	animation.step = 1.0 / _fps
	animation.length = (data.frames if data.has("loopStart") else data.frames - 1) / _fps
	animation.loop_mode = Animation.LOOP_LINEAR if data.get("loopStart", 0) == 1 else Animation.LOOP_NONE
	for channel: Channel in _bundle.channels:
		_add_keys(animation, channel, glb, samplers.get(channel.target, {}), data.has("additive"))
	_add_root_motion(animation, Clip.new(clip.name, data))
	_add_events(animation, data.events)
	_add_markers(animation, clip.name)
	_bundle.animation_names[clip.name] = _bundle.add_animation(clip.name, animation)


func _add_keys(animation: Animation, channel: Channel, glb: Glb, sampler: Dictionary, is_additive: bool) -> void:
	var track: int = _add_track(animation, channel.type, channel.path)
	if sampler.is_empty():
		animation.track_insert_key(track, 0.0, channel.origin if is_additive else channel.rest)
		return
	if sampler.get("interpolation") == "STEP":
		animation.track_set_interpolation_type(track, Animation.INTERPOLATION_NEAREST)
	var seconds: PackedFloat32Array = glb.read_keys(sampler.input)
	var values: PackedFloat32Array = glb.read_keys(sampler.output)
	for key: int in seconds.size():
		var value: Variant = channel.key_in(values, key)
		animation.track_insert_key(track, seconds[key], channel.additive_key(value) if is_additive else value)


func _add_root_motion(animation: Animation, clip: Clip) -> void:
	if clip.travel_keys.is_empty():
		return
	var positions: int = _add_track(animation, Animation.TYPE_POSITION_3D, _bundle.root_motion_path)
	var rotations: int = _add_track(animation, Animation.TYPE_ROTATION_3D, _bundle.root_motion_path)
	for frame: int in clip.travel_keys.size():
		var placement: Transform3D = clip.placement_at(frame)
		animation.position_track_insert_key(positions, frame / _fps, placement.origin)
		animation.rotation_track_insert_key(rotations, frame / _fps, placement.basis.get_rotation_quaternion())


## A track has one key at a time, so events that share a frame go on further tracks.
func _add_events(animation: Animation, events: Array) -> void:
	var first_track: int = animation.get_track_count()
	var counts: Dictionary[float, int] = {}
	for event: Dictionary in events:
		var track: int = first_track + counts.get(event.frame, 0)
		counts[event.frame] = track - first_track + 1
		if track == animation.get_track_count():
			_add_track(animation, Animation.TYPE_METHOD, _bundle.events_path)
		var call: Dictionary = {"method": &"_announce", "args": [event.name, event.get("argument", "")]}
		animation.track_insert_key(track, (event.frame - 1) / _fps, call)


func _add_markers(animation: Animation, clip: String) -> void:
	for window: Dictionary in Owners.of(_bundle.data, clip).get("windows", []):
		var marker: String = window.name
		while animation.has_marker(marker):
			marker += "_"
		animation.add_marker(marker, (window.get("clipFirst", window.first) - 1) / _fps)
	# An Animation can only loop from its start, so a lead-in's end is marked for `play_section_with_markers`.
	var loop_start: float = _bundle.data.clips[clip].get("loopStart", 1)
	if loop_start > 1:
		animation.add_marker("loop", (loop_start - 1) / _fps)


func _add_track(animation: Animation, type: Animation.TrackType, path: NodePath) -> int:
	var track: int = animation.add_track(type)
	animation.track_set_path(track, path)
	# A loop has its own closing pose.
	animation.track_set_interpolation_loop_wrap(track, false)
	return track
