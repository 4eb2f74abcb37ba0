@tool
extends RefCounted
## Frame data belongs to states. This finds the state for a clip, by the rule that a controller follows.


## Empty if no state owns the clip. A state called `preferred` is taken if it plays the clip with the same windows.
static func of(data: Dictionary, clip: String, preferred: String = "") -> Dictionary:
	var usual: Dictionary = _usual(data, clip)
	var named: Dictionary = data.states.get(preferred, {})
	if named.get("clip") != clip:
		return usual
	var names: Array = named.get("windows", []).map(func(window: Dictionary) -> String: return window.name)
	var is_named: Callable = func(window: Dictionary) -> bool: return window.name in names
	return named if usual.get("windows", []).all(is_named) else usual


static func _usual(data: Dictionary, clip: String) -> Dictionary:
	var states: Array = [data.states.get(clip, {})] + data.states.values()
	var owners: Array = _playing(states, "clip", clip) + _playing(data.states.values(), "air", clip)
	var own: Dictionary = owners[0] if owners else {}
	if own.get("windows") or not data.clips[clip].has("mirrorOf") or not data.clips.has(data.clips[clip].mirrorOf):
		return own
	var inherited: Dictionary = _usual(data, data.clips[clip].mirrorOf)
	return inherited if inherited.get("windows") or own.is_empty() else own


static func _playing(states: Array, field: String, clip: String) -> Array:
	return states.filter(func(state: Dictionary) -> bool: return state.get(field) == clip and not state.get("fallback"))
