class_name ClipwrightController
extends AnimationTree
## A character's controller, as an AnimationTree. It passes the game's parameters on to the tree's nodes, and answers
## the expressions of its transitions.

const _Layer = preload("controlling/layer.gd")
const _Names = preload("loading/names.gd")
const _Parameters = preload("controlling/parameters.gd")

## What the import has noted of the parameters and the layers.
@export_storage var _plan: Dictionary

var _parameters: _Parameters
var _layers: Dictionary[String, _Layer] = {}


## [param value] is a number or a bool. Setting a trigger to true presses it.
func set_parameter(parameter: String, value: Variant) -> void:
	_prepare()
	_parameters.set_value(parameter, value)


## A bool or a trigger is 0 or 1, and a smoothed float is as far as it has come.
func get_parameter(parameter: String) -> float:
	_prepare()
	return _parameters.get_value(parameter)


## The state that a layer is in, or is fading to.
func state_of(layer: String) -> String:
	return _layers[layer].state.name if _check_layer(layer) else ""


## Whether a layer has played that share of its state. In a loop, a share below 1 is due once in each cycle.
func has_played(layer: String, share: float) -> bool:
	return _check_layer(layer) and _layers[layer].has_played(share)


## Lets time pass. Call this, and not [method AnimationMixer.advance], if the process mode is Manual.
func update(seconds: float) -> void:
	if not (seconds >= 0 and seconds < INF):
		push_error("Clipwright: cannot advance by %s seconds." % seconds)
		return
	_prepare()
	var is_fading: bool = _layers.values().any(func(layer: _Layer) -> bool: return layer.is_fading())
	# Godot starts no transition during a fade, so a press waits it out.
	_parameters.advance(seconds, is_fading)
	for layer: _Layer in _layers.values():
		layer.before_step(seconds)
	advance(seconds)
	for layer: _Layer in _layers.values():
		layer.after_step()


## The tree must not step by itself, since its nodes have to be set for each step first. Godot turns its own steps on
## again whenever `active` or the process mode is set, and has then taken this frame's already.
func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_TREE, NOTIFICATION_READY:
			set_process(true)
			set_physics_process(true)
			set_process_internal(false)
			set_physics_process_internal(false)
		NOTIFICATION_PROCESS:
			if is_processing_internal():
				set_process_internal(false)
			elif active and callback_mode_process == ANIMATION_CALLBACK_MODE_PROCESS_IDLE:
				update(get_process_delta_time())
		NOTIFICATION_PHYSICS_PROCESS:
			if is_physics_processing_internal():
				set_physics_process_internal(false)
			elif active and callback_mode_process == ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS:
				update(get_physics_process_delta_time())


func _prepare() -> void:
	if not _parameters:
		_parameters = _Parameters.new(_plan.parameters)
		for layer: Dictionary in _plan.layers:
			_layers[layer.name] = _Layer.new(self, layer, _parameters)


func _check_layer(layer: String) -> bool:
	_prepare()
	return _Names.check("The controller", "layer", layer, _layers)
