@tool
extends RefCounted
## How a state's frames map to its clip's. `given` is the length that the game gave the state, or 0.

const Clip = preload("clip.gd")
const StateBoxes = preload("state_boxes.gd")

## In frames. Sums and ratios that should be whole are a little off: sixty times 1/60, or 21 / 0.7.
const TIME_SLACK: float = 1e-6

var data: Dictionary
var windows: Array
## The first window that is entered only when the game says, or -1.
var first_conditional: int
var ground: Clip
var air: Clip
## Its entry in the data file's `boxes`.
var box_data: Dictionary

## By whether they are for the air. They are decoded when they are first asked for.
var _boxes: Dictionary[bool, StateBoxes] = {}
var _play: String
## The data has no such state, and it stands for a clip.
var _is_clip: bool


func _init(state_data: Dictionary, clips: Dictionary, is_clip: bool = false) -> void:
	data = state_data
	windows = data.get("windows", [])
	first_conditional = windows.find_custom(func(one: Dictionary) -> bool: return "conditional" in one.get("flags", []))
	ground = Clip.new(data.clip, clips[data.clip]) if data.get("clip") else null
	air = Clip.new(data.air, clips[data.air]) if data.get("air") else ground
	_play = data.play
	_is_clip = is_clip


func window(index: int) -> Dictionary:
	return windows[index] if index >= 0 and index < windows.size() else {}


func window_index_at(frame: int) -> int:
	for index: int in windows.size():
		if frame >= windows[index].first and frame <= windows[index].last:
			return index
	return -1


func has_flag(open_window: Dictionary, flag: String) -> bool:
	return flag in open_window.get("flags", []) or flag in data.get("flags", [])


func is_actionable_on(frame: int, given: int, otherwise: bool) -> bool:
	if data.has("actionable"):
		return frame >= data.actionable
	return frame > given if given > 0 else otherwise


## `condition` is what holds, such as "hit", or is empty.
func cancels_on(frame: int, into: String, condition: String) -> bool:
	for cancel: Dictionary in data.get("cancels", []):
		if frame >= cancel.first and frame <= cancel.last and cancel.get("when", condition) == condition:
			if into in cancel.into:
				return true
	return false


func boxes(airborne: bool) -> StateBoxes:
	if not _boxes.has(airborne):
		_boxes[airborne] = StateBoxes.new(box_data.get("air", box_data) if airborne else box_data)
	return _boxes[airborne]


## The frame that shows most nearly the same pose if the game gives the state no length.
func usual_frame(frame: int, clip: Clip, given: int) -> int:
	if _play != "stretch" or given == 0 or not clip:
		return frame
	return mini(int(last_frame(clip, 0, 1)), 1 + roundi(clip_time(frame - 1, clip, given) / clip_time(1, clip, 0)))


## The usual `{ state, frame }` to follow this one. Empty if there is none.
func next() -> Dictionary:
	return data.next[0] if data.get("next") else {}


## `frame` tells whether the game has taken the state on into its conditional windows.
func last_frame(clip: Clip, given: int, frame: int) -> float:
	var clip_frames: int = clip.frames if clip else 0
	if _play == "loop" or _play == "none":
		return INF
	if _play == "stretch":
		return maxf(1.0, ceilf(_stretched_length(clip_frames, given) - TIME_SLACK))
	if first_conditional >= 0:
		var first: float = windows[first_conditional].first
		return first - 1 if frame < first else windows[-1].last
	# A plain clip plays on after the frames that it was given, as a landing clip does after its lag.
	if _play == "free" and given > 0:
		return maxi(given, clip_frames) if _is_clip else given
	if _play != "free" and _play != "tail" and data.has("frames"):
		return data.frames
	# What is left of the clip after its windows plays at its own speed.
	var last: Dictionary = window(windows.size() - 1)
	var shift: float = last.last - last.clipLast if last.has("clipLast") else 0.0
	return max(1, clip_frames + shift, data.get("frames", 0), data.get("actionable", 1) - 1)


## Turns state frames into clip frames, both counted from 0. A loop's is not wrapped, and nothing is held at the end.
func clip_time(elapsed: float, clip: Clip, given: int) -> float:
	if _play == "stretch":
		return elapsed * clip.frames / _stretched_length(clip.frames, given)
	for index: int in range(windows.size() - 1, -1, -1):
		var first: float = windows[index].first
		var last: float = windows[index].last
		if elapsed >= first - 1:
			var clip_first: float = windows[index].get("clipFirst", first)
			var clip_last: float = windows[index].get("clipLast", last)
			var within: float = minf(elapsed, last) - (first - 1)
			return clip_first - 1 + within * (clip_last - clip_first + 1) / (last - first + 1) + maxf(0, elapsed - last)
	return elapsed


## The time that the clip goes back to, or -1 if this state does not repeat it.
func loop_start(clip: Clip) -> int:
	return maxi(clip.loop_start, 0) if _play == "loop" else -1


func _stretched_length(clip_frames: int, given: int) -> float:
	if given <= 0:
		return data.get("frames", clip_frames)
	var stretch: Dictionary = data.get("stretch", {})
	return given * stretch.get("times", 1.0) / stretch.get("clipShare", 1.0)
