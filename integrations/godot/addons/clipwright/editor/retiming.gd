@tool
extends RefCounted
## An AnimationTree plays a clip at one speed. So a clip that its frame data retimes gets a copy, keyed on each frame.

const Bundle = preload("../loading/bundle.gd")
const State = preload("../playing/state.gd")

var _bundle: Bundle
## By the clip, and the time in it of each frame.
var _copies: Dictionary[Array, StringName] = {}


func _init(bundle: Bundle) -> void:
	_bundle = bundle


## The name of the animation that plays the state's clip as its first `frames` frames do.
func animation_for(timing: State, frames: int, state: String) -> StringName:
	var clip: String = timing.ground.name
	var times: Array = range(frames + 1).map(timing.clip_time.bind(timing.ground, 0))
	if range(frames + 1).all(func(frame: int) -> bool: return is_equal_approx(times[frame], frame)):
		return _bundle.animation_names[clip]
	if not _copies.has([clip, times]):
		var original: Animation = _bundle.animations.get_animation(_bundle.animation_names[clip])
		_copies[[clip, times]] = _bundle.add_animation("%s in %s" % [clip, state], _copy(original, times))
	return _copies[[clip, times]]


func _copy(original: Animation, times: Array) -> Animation:
	var step: float = 1.0 / _bundle.data.fps
	var keys: int = times.size() - (0 if original.loop_mode == Animation.LOOP_LINEAR else 1)
	var copy: Animation = Animation.new()
	copy.step = step
	copy.loop_mode = original.loop_mode
	copy.length = (keys - 1) * step
	for track: int in original.get_track_count():
		copy.add_track(original.track_get_type(track))
		copy.track_set_path(track, original.track_get_path(track))
		copy.track_set_interpolation_type(track, original.track_get_interpolation_type(track))
		copy.track_set_interpolation_loop_wrap(track, false)
		if original.track_get_type(track) != Animation.TYPE_METHOD:
			for frame: int in keys:
				var seconds: float = minf(times[frame] * step, original.length)
				copy.track_insert_key(track, frame * step, _sample(original, track, seconds))
			continue
		for key: int in original.track_get_key_count(track):
			var time: float = roundf(original.track_get_key_time(track, key) / step)
			var frame: int = times.bsearch(time + State.TIME_SLACK) - 1
			# Events that come to share a frame stay in their order.
			copy.track_insert_key(track, frame * step + key * step / 100, original.track_get_key_value(track, key))
	return copy


func _sample(animation: Animation, track: int, seconds: float) -> Variant:
	match animation.track_get_type(track):
		Animation.TYPE_POSITION_3D:
			return animation.position_track_interpolate(track, seconds)
		Animation.TYPE_ROTATION_3D:
			return animation.rotation_track_interpolate(track, seconds)
		Animation.TYPE_SCALE_3D:
			return animation.scale_track_interpolate(track, seconds)
		Animation.TYPE_BLEND_SHAPE:
			return animation.blend_shape_track_interpolate(track, seconds)
	return animation.value_track_interpolate(track, seconds)
