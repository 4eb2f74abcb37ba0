@tool
extends RefCounted
## Makes a controller into an AnimationTree of Godot's own nodes: a state machine for each layer, one over another.

const Bundle = preload("../loading/bundle.gd")
const MotionBuilder = preload("motion_builder.gd")
const Transitions = preload("transitions.gd")

const SPACING: Vector2 = Vector2(320, 180)
const STATES_IN_A_ROW: int = 3

var tree: ClipwrightController = ClipwrightController.new()
## What was not carried over, each as a phrase.
var losses: PackedStringArray:
	get:
		return PackedStringArray(_losses.keys())

var _bundle: Bundle
var _controller: Dictionary
var _graph: AnimationNodeBlendTree = AnimationNodeBlendTree.new()
var _losses: Dictionary[String, bool] = {}
## The weight of each upper layer at the start, by its parameter in the tree.
var _first_weights: Dictionary[String, float] = {}


func _init(bundle: Bundle) -> void:
	_bundle = bundle
	_controller = bundle.data.controller
	var motions: MotionBuilder = MotionBuilder.new(bundle, _losses)
	var layers: Array[Dictionary] = []
	var top: String = ""
	for layer: Dictionary in _controller.layers:
		layers.append(_add_machine(layer, layers.size(), motions))
		top = _lay_over(top, layer, layers[-1], layers.size() - 1)
	if top:
		_graph.connect_node("output", 0, top)
	_graph.set_node_position("output", Vector2((layers.size() + 1) * SPACING.x, 0))
	for part: String in _controller.body:
		if _controller.body[part]:
			_losses["the controller's %s" % part] = true
	tree.name = "AnimationTree"
	tree.anim_player = "../AnimationPlayer"
	tree.root_motion_track = bundle.root_motion_path
	tree.root_motion_local = true
	tree.tree_root = _graph
	tree._plan = {"parameters": _parameters(), "layers": layers}
	for path: String in _first_weights:
		tree.set(path, _first_weights[path])


## Returns what the tree's script needs to know of the layer.
func _add_machine(layer: Dictionary, number: int, motions: MotionBuilder) -> Dictionary:
	var machine: AnimationNodeStateMachine = AnimationNodeStateMachine.new()
	var name: String = _free_name(_graph, layer.name)
	_graph.add_node(name, machine, Vector2(0, number * SPACING.y))
	var plan: Dictionary = {"name": layer.name, "path": "parameters/" + name, "weight": layer.weight, "states": {}}
	var transitions: Transitions = Transitions.new(_controller, layer, _losses)
	var names: Array[PackedStringArray] = []
	for index: int in layer.states.size():
		var state: Dictionary = layer.states[index]
		names.append(PackedStringArray())
		# Godot has no transition from a state to itself, so a state that can start again goes to a twin, and back.
		for wanted: String in [state.name, state.name + " again"].slice(0, 2 if transitions.restarts(index) else 1):
			var own: String = _free_name(machine, wanted)
			plan.states[own] = {"name": state.name, "triggers": {}}
			var node: AnimationRootNode = motions.state_node(state, "%s/%s" % [plan.path, own], plan.states[own])
			var place: int = plan.states.size() - 1
			var cell: Vector2 = Vector2(1 + place % STATES_IN_A_ROW, floori(float(place) / STATES_IN_A_ROW))
			machine.add_node(own, node, SPACING * cell)
			names[index].append(own)
	machine.set_node_position("Start", Vector2.ZERO)
	machine.set_node_position("End", Vector2(0, SPACING.y))
	plan.start = names[layer.start][0]
	transitions.connect_states(machine, names, plan, number > 0 and not layer.has("additive"))
	return plan


## Returns the name of the node that gives the pose so far.
func _lay_over(below: String, layer: Dictionary, plan: Dictionary, number: int) -> String:
	var machine: String = plan.path.get_file()
	var is_whole: bool = layer.weight is float and layer.weight == 1.0 and not layer.has("mask")
	if not below and is_whole:
		return machine
	if not below:
		below = _free_name(_graph, "rest")
		_graph.add_node(below, MotionBuilder.rest_node(), Vector2(0, -SPACING.y))
	var mix: AnimationNodeSync = AnimationNodeAdd2.new() if layer.has("additive") else AnimationNodeBlend2.new()
	# A layer runs whatever its weight.
	mix.sync = true
	if layer.has("mask"):
		_filter(mix, layer)
	var name: String = _free_name(_graph, layer.name + " layer")
	_graph.add_node(name, mix, Vector2((number + 1) * SPACING.x, 0))
	_graph.connect_node(name, 0, below)
	_graph.connect_node(name, 1, machine)
	plan.amount_path = "parameters/%s/%s_amount" % [name, "add" if layer.has("additive") else "blend"]
	plan.shows_below = not layer.has("additive")
	var starts_off: bool = plan.states[plan.start].is_empty or layer.weight is Dictionary
	_first_weights[plan.amount_path] = 0.0 if starts_off else layer.weight
	return name


func _filter(mix: AnimationNode, layer: Dictionary) -> void:
	mix.filter_enabled = true
	var weights: Dictionary[NodePath, float] = _bundle.mask_weights(layer.mask)
	for path: NodePath in weights:
		mix.set_filter_path(path, weights[path] >= 0.5)
		if weights[path] > 0 and weights[path] < 1:
			_losses["the partial weights of the mask %s, which are rounded" % layer.mask] = true
	# Root motion goes with the root, as its keys would.
	if _bundle.root_motion_path:
		mix.set_filter_path(_bundle.root_motion_path, _bundle.data.masks[layer.mask][0] >= 0.5)
	if layer.get("wholeBody"):
		_losses["wholeBody in the layer %s" % layer.name] = true


## A combo's trigger waits only as long as the combo would keep the press.
func _parameters() -> Array:
	var parameters: Array = _controller.parameters.duplicate(true)
	for layer: Dictionary in _controller.layers:
		for combo: Dictionary in layer.combos:
			parameters[combo.on].get_or_add("bufferSeconds", combo.bufferSeconds)
	return parameters


func _free_name(holder: AnimationRootNode, wanted: String) -> String:
	var name: String = wanted.validate_node_name()
	while holder.has_node(name) if holder is AnimationNodeStateMachine else name in holder.get_node_list():
		name += "_"
	return name
