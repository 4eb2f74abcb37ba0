@tool
extends RefCounted
## One state's baked boxes. The format's page says how they are stored.

## The x, y and z of one end, those from there to the other end, and the growth of the radius.
const CHANNELS: int = 7
const DIGITS: String = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
## A digit holds a number below this. It has this added if another digit follows.
const BASE: int = 32

var _frames: int
var _loop_start: int
var _steps_per_metre: float
## For "hitboxes" and "hurtboxes": the entries, each with its `first`, its `last` and its track's `steps`.
var _runs: Dictionary[String, Array] = {}


func _init(data: Dictionary) -> void:
	_frames = data.get("frames", 1)
	_loop_start = data.get("loopStart", 0)
	_steps_per_metre = data.get("stepsPerMetre", 1)
	for role: String in ["hitboxes", "hurtboxes"]:
		_runs[role] = data.get(role, []).map(_decode)


## Past the end of a state that plays once, the hurtboxes stay as they were, and there are no hitboxes.
func at(role: String, state_frame: int) -> Array[ClipwrightBox]:
	var boxes: Array[ClipwrightBox] = []
	if role == "hitboxes" and _loop_start == 0 and state_frame > _frames:
		return boxes
	var frame: int = _baked(state_frame)
	var before: int = _baked(state_frame - 1)
	for run: Dictionary in _runs[role]:
		if _covers(run, frame):
			var box: ClipwrightBox = _box_of(run, frame)
			var earlier: Dictionary = run if _covers(run, before) else _run_named(role, run.name, before)
			box.last_from = _point(earlier, before, 0) if earlier else box.from
			box.last_to = box.last_from + _point(earlier, before, 3) if earlier else box.to
			boxes.append(box)
	return boxes


func _box_of(run: Dictionary, frame: int) -> ClipwrightBox:
	var box: ClipwrightBox = ClipwrightBox.new()
	box.name = run.name
	box.group = run.get("group", "")
	box.data = run.get("data")
	box.radius = run.radius + run.steps[(frame - run.first + 1) * CHANNELS - 1] / _steps_per_metre
	box.from = _point(run, frame, 0)
	box.to = box.from + _point(run, frame, 3)
	return box


func _point(run: Dictionary, frame: int, channel: int) -> Vector3:
	var start: int = (frame - run.first) * CHANNELS + channel
	return Vector3(run.steps[start], run.steps[start + 1], run.steps[start + 2]) / _steps_per_metre


func _baked(frame: int) -> int:
	if frame <= _frames:
		return frame
	return _frames if _loop_start == 0 else _loop_start + (frame - _loop_start) % (_frames - _loop_start + 1)


func _covers(run: Dictionary, frame: int) -> bool:
	return frame >= run.first and frame <= run.last


func _run_named(role: String, name: String, frame: int) -> Dictionary:
	for run: Dictionary in _runs[role]:
		if run.name == name and _covers(run, frame):
			return run
	return {}


func _decode(entry: Dictionary) -> Dictionary:
	var first: int = entry.get("first", 1)
	var last: int = entry.get("last", _frames)
	var steps: PackedInt32Array = []
	steps.resize((last - first + 1) * CHANNELS)
	var texts: PackedStringArray = entry.track.split(",")
	for channel: int in texts.size():
		var misses: PackedInt32Array = _numbers_in(texts[channel])
		misses.resize(last - first + 1)
		var value: int = misses[0]
		var slope: int = 0
		for frame: int in misses.size():
			slope += misses[frame] if frame > 0 else 0
			value += slope
			steps[frame * CHANNELS + channel] = value
	return entry.merged({"first": first, "last": last, "steps": steps}, true)


func _numbers_in(text: String) -> PackedInt32Array:
	var numbers: PackedInt32Array = []
	var sum: int = 0
	var place: int = 1
	for letter: String in text:
		var digit: int = DIGITS.find(letter)
		sum += digit % BASE * place
		place *= BASE
		if digit < BASE:
			numbers.append(-(sum >> 1) if sum & 1 else sum >> 1)
			sum = 0
			place = 1
	return numbers
