@tool
extends RefCounted
## A clip's frame data. A time is in frames, counted from 0.

var name: String
var frames: int
## The time that a loop goes back to, or -1.
var loop_start: int
var events: Array
var travel_keys: Array


func _init(clip_name: String, data: Dictionary) -> void:
	name = clip_name
	frames = data.frames
	loop_start = data.get("loopStart", 0) - 1
	events = data.events
	travel_keys = data.get("rootMotion", {}).get("keys", [])


## Brings a time into the clip: round a loop that goes back to `start`, or with -1, held on the last frame.
func wrap_time(time: float, start: int) -> float:
	if start < 0:
		return minf(time, frames - 1)
	return time if time < frames else start + fmod(time - start, frames - start)


## The root motion between two times that are not wrapped, so any number of a loop's seams may lie between them.
func travel(from: float, to: float, start: int) -> Transform3D:
	if start < 0:
		return _span(wrap_time(from, start), wrap_time(to, start))
	var period: int = frames - start
	var laps: int = floori((from - start) / period) if from >= frames else 0
	from -= laps * period
	to -= laps * period
	var total: Transform3D = Transform3D.IDENTITY
	while to > frames:
		total *= _span(from, frames)
		from = start
		to -= period
	return total * _span(from, to)


func _span(from: float, to: float) -> Transform3D:
	return placement_at(from).inverse() * placement_at(to)


func placement_at(time: float) -> Transform3D:
	time = minf(time, travel_keys.size() - 1)
	var key: Vector4 = _key(floori(time)).lerp(_key(ceili(time)), fmod(time, 1.0))
	return Transform3D(Basis(Vector3.UP, key.w), Vector3(key.x, key.y, key.z))


func _key(index: int) -> Vector4:
	var key: Array = travel_keys[index]
	return Vector4(key[0], key[1], key[2], key[3])
