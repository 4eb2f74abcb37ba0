@tool
extends RefCounted
## Makes a layer's transitions and combos into those of a state machine, whose expressions ask a ClipwrightController.

## With no fade, Godot could take several transitions on one press.
const LEAST_FADE_SECONDS: float = 0.001

var _controller: Dictionary
var _layer: Dictionary
var _losses: Dictionary[String, bool]


func _init(controller: Dictionary, layer: Dictionary, losses: Dictionary[String, bool]) -> void:
	_controller = controller
	_layer = layer
	_losses = losses


## Whether the state has a transition to itself.
func restarts(state: int) -> bool:
	return _exits_of(state, {}).any(func(exit: Dictionary) -> bool: return exit.to == state)


## `names` has each state's node, and its twin if it restarts. Notes in the plan which triggers each transition uses.
func connect_states(
	machine: AnimationNodeStateMachine, names: Array[PackedStringArray], plan: Dictionary, is_upper: bool
) -> void:
	var start: AnimationNodeStateMachineTransition = AnimationNodeStateMachineTransition.new()
	start.advance_mode = AnimationNodeStateMachineTransition.ADVANCE_MODE_AUTO
	machine.add_transition("Start", plan.start, start)
	for state: int in names.size():
		for twin: int in names[state].size():
			var from: String = names[state][twin]
			var made: Dictionary[String, AnimationNodeStateMachineTransition] = {}
			for exit: Dictionary in _exits_of(state, plan.states[from]):
				var to: String = names[exit.to][1 - twin if exit.to == state else 0]
				plan.states[from].triggers.get_or_add(to, []).append_array(exit.triggers)
				# Two states have at most one transition between them.
				if made.has(to):
					made[to].advance_expression += "\nor " + exit.condition
					continue
				made[to] = _transition(exit, made.size(), plan.states[from])
				if is_upper and plan.states[from].is_empty != plan.states[to].is_empty:
					made[to].xfade_curve = _level_curve(1.0 if plan.states[from].is_empty else 0.0)
				machine.add_transition(from, to, made[to])


## In the order in which they are tried. Each has `to`, a `condition`, its `triggers` and its `fade`.
func _exits_of(state: int, plan: Dictionary) -> Array[Dictionary]:
	var exits: Array[Dictionary] = []
	var blockers: PackedStringArray = []
	for transition: Dictionary in _layer.any:
		var exit: Dictionary = _exit(transition, transition.to, transition.when, _exit_time(transition))
		if exit.to == state and exit.triggers.is_empty():
			blockers.append("not (%s)" % exit.condition)
		else:
			exit.condition = " and ".join(PackedStringArray([exit.condition]) + blockers)
			exits.append(exit)
	for combo: Dictionary in _layer.combos:
		exits.append_array(_combo_exits(combo, state, plan))
	for transition: Dictionary in _layer.states[state].transitions:
		exits.append(_exit(transition, transition.to, transition.when, _exit_time(transition)))
	return exits


func _combo_exits(combo: Dictionary, state: int, plan: Dictionary) -> Array[Dictionary]:
	var press: Array = [{"parameter": combo.on, "is": "==", "value": 1.0}]
	var link: int = combo.chain.find(float(state))
	if link < 0 or link == combo.chain.size() - 1:
		if float(state) in combo.from:
			return [_exit(combo, combo.chain[0], press, [])]
		return []
	var frames: float = plan.get("frames", 1)
	var exits: Array[Dictionary] = []
	var cancels: Variant = combo.cancels[link] if combo.has("cancels") else null
	for cancel: Dictionary in cancels if cancels != null else []:
		var held: Array = [{"parameter": cancel.parameter, "is": "==", "value": 1.0}] if cancel.has("parameter") else []
		var has_opened: String = _has_played((cancel.first - 1) / frames)
		var has_closed: String = _has_played(cancel.last / frames)
		exits.append(_exit(combo, combo.chain[link + 1], press + held, [has_opened, "not " + has_closed]))
	if cancels == null:
		var is_named: Callable = func(window: Dictionary) -> bool: return window.name == combo.window
		var windows: Array = plan.get("windows", []).filter(is_named)
		var share: float = (windows[0].first - 1) / frames if windows else 1.0
		exits.append(_exit(combo, combo.chain[link + 1], press, [_has_played(share)]))
	return exits


func _exit(fade: Dictionary, to: int, conditions: Array, timing: PackedStringArray) -> Dictionary:
	var parts: PackedStringArray = []
	var triggers: Array[String] = []
	for condition: Dictionary in conditions:
		var parameter: Dictionary = _controller.parameters[condition.parameter]
		parts.append("get_parameter(%s) %s %s" % [JSON.stringify(parameter.name), condition["is"], condition.value])
		if parameter.type == "trigger":
			triggers.append(parameter.name)
	parts += timing
	return {"to": to, "condition": " and ".join(parts) if parts else "true", "triggers": triggers, "fade": fade}


func _exit_time(transition: Dictionary) -> PackedStringArray:
	return [_has_played(transition.exitTime)] if transition.has("exitTime") else []


func _has_played(share: float) -> String:
	return "has_played(%s, %s)" % [JSON.stringify(_layer.name), String.num(share, 6)]


func _transition(exit: Dictionary, priority: int, from: Dictionary) -> AnimationNodeStateMachineTransition:
	var transition: AnimationNodeStateMachineTransition = AnimationNodeStateMachineTransition.new()
	transition.advance_mode = AnimationNodeStateMachineTransition.ADVANCE_MODE_AUTO
	transition.advance_expression = exit.condition
	transition.priority = priority
	var seconds: float = exit.fade.duration * (from.seconds if exit.fade.has("normalised") else 1.0)
	transition.xfade_time = maxf(seconds, LEAST_FADE_SECONDS)
	for setting: String in ["inertial", "keepPhase"]:
		if exit.fade.has(setting):
			_losses["%s in the transitions to %s" % [setting, _layer.states[exit.to].name]] = true
	return transition


## Godot would fade to the rest pose for an empty state. So the clip stays whole, and the layer's weight fades instead.
func _level_curve(level: float) -> Curve:
	var curve: Curve = Curve.new()
	curve.add_point(Vector2(0, level))
	return curve
