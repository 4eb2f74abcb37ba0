extends RefCounted
## The numbers that a game gives a controller.

const Names = preload("../loading/names.gd")

## After three time constants, 5% of a step is left.
const TIME_CONSTANTS: float = 3.0

## In the order of the controller's list.
var values: PackedFloat64Array = []

var _settings: Array
var _indices: Dictionary[String, int] = {}
## A smoothed float's target, or the seconds that a trigger has left.
var _goals: PackedFloat64Array = []


func _init(settings: Array) -> void:
	_settings = settings
	for parameter: Dictionary in settings:
		_indices[parameter.name] = values.size()
		values.append(parameter.default)
	_goals = values.duplicate()


func get_value(name: String) -> float:
	return values[_indices[name]] if Names.check("The controller", "parameter", name, _indices) else 0.0


func set_value(name: String, value: Variant) -> void:
	if not Names.check("The controller", "parameter", name, _indices):
		return
	if typeof(value) not in [TYPE_BOOL, TYPE_INT, TYPE_FLOAT] or not is_finite(float(value)):
		push_error("Clipwright: the parameter %s must be a finite number or a bool, not %s." % [name, value])
		return
	var index: int = _indices[name]
	var setting: Dictionary = _settings[index]
	var number: float = float(bool(value)) if setting.type in ["bool", "trigger"] else float(value)
	_goals[index] = setting.get("bufferSeconds", INF) if setting.type == "trigger" else number
	if not setting.get("smoothSeconds"):
		values[index] = number


func advance(seconds: float, keeps_triggers: bool) -> void:
	for index: int in values.size():
		var setting: Dictionary = _settings[index]
		if setting.get("smoothSeconds"):
			values[index] = lerpf(_goals[index], values[index], exp(-TIME_CONSTANTS * seconds / setting.smoothSeconds))
		elif setting.type == "trigger" and not keeps_triggers:
			# A press is seen by one step at least.
			values[index] *= float(_goals[index] >= 0)
			_goals[index] -= seconds


## A weight that is fixed, or that goes from 0 to 1 as a parameter goes from `from` to `to`.
func amount(weight: Variant) -> float:
	if weight is not Dictionary:
		return weight
	return clampf(inverse_lerp(weight.from, weight.to, values[weight.parameter]), 0, 1)
