extends RefCounted
## Follows one of a controller's state machines, and sets the nodes of the states that it plays.

const Blends = preload("blends.gd")
const Parameters = preload("parameters.gd")

## The shares in expressions are rounded.
const SLACK: float = 1e-5

## The plan of the present state.
var state: Dictionary

var _tree: AnimationTree
var _plan: Dictionary
var _parameters: Parameters
var _node: String
## The state that was left last.
var _left: Dictionary
## How far the state has played, in its own lengths, and how far it had before this step.
var _phase: float = 0.0
var _last_phase: float = 0.0
## The parameters as they were when the state began.
var _first_values: PackedFloat64Array


func _init(tree: AnimationTree, plan: Dictionary, parameters: Parameters) -> void:
	_tree = tree
	_plan = plan
	_parameters = parameters
	_enter(plan.start)
	_left = state


func is_fading() -> bool:
	return not _playback().get_fading_from_node().is_empty()


func has_played(share: float) -> bool:
	if state.loops and share < 1:
		return floorf(_phase - share + SLACK) > floorf(_last_phase - share + SLACK)
	return _phase >= share - SLACK


func before_step(seconds: float) -> void:
	_last_phase = _phase
	_phase += seconds * _set_nodes()
	if not _plan.has("amount_path"):
		return
	var cover: float = float(not state.is_empty or not _plan.shows_below)
	if _plan.shows_below and is_fading():
		var faded: float = (_playback().get_fading_position() + seconds) / _playback().get_fading_length()
		cover = lerpf(float(not _left.is_empty), cover, minf(faded, 1.0))
	_tree.set(_plan.amount_path, cover * _parameters.amount(_plan.weight))


func after_step() -> void:
	var node: String = _playback().get_current_node()
	if node != _node and _plan.states.has(node):
		for trigger: String in state.triggers.get(node, []):
			_parameters.set_value(trigger, false)
		_left = state
		_enter(node)


func _enter(node: String) -> void:
	_node = node
	state = _plan.states[node]
	_phase = 0.0
	_last_phase = 0.0
	_first_values = _parameters.values.duplicate()


## Returns the state's speed, in its own lengths a second.
func _set_nodes() -> float:
	if not state.has("speed_path"):
		return 1 / state.seconds
	# An attack keeps the variant that it began with, and a stance follows its parameter.
	var choices: PackedFloat64Array = _parameters.values if state.loops else _first_values
	var speed: float = 1 / Blends.place(_tree, state.motion, _parameters.values, choices)
	if state.speed_by >= 0:
		speed *= maxf(0.0, _parameters.values[state.speed_by])
	_tree.set(state.speed_path, speed)
	for posture: Dictionary in state.postures:
		_tree.set(posture.path, _parameters.amount(posture.weight))
	return speed


func _playback() -> AnimationNodeStateMachinePlayback:
	return _tree.get(_plan.path + "/playback")
