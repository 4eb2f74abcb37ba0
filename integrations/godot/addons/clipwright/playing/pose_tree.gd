@tool
extends AnimationTree
## Shows a clip at a time that it is told, with layers over it.
##
## Godot's filters are on or off, it blends rotations by way of the rest pose, and it adds scales. A mask has shares,
## a blend takes the shortest arc, and an additive scale multiplies. So every layer goes through an Add2 node at full
## weight, and each of its keys is turned into the one that gives the right sum.

const Bundle = preload("../loading/bundle.gd")
const Channel = preload("../loading/channel.gd")
const Clip = preload("clip.gd")


class Overlay:
	var layer: ClipwrightLayer
	var clip: Clip
	var is_additive: bool
	## By track.
	var shares: PackedFloat32Array


var _character: ClipwrightCharacter
var _bundle: Bundle
var _base: AnimationNodeAnimation
var _overlays: Array[Overlay] = []
## By track, the pose so far.
var _below: Array = []
## Whose keys are coming: -1 for the base clip's, and then each overlay's in turn.
var _turn: int


func _init(character: ClipwrightCharacter) -> void:
	_character = character
	_bundle = character._bundle
	_below.resize(_bundle.channels.size())
	callback_mode_process = ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	callback_mode_method = ANIMATION_CALLBACK_MODE_METHOD_IMMEDIATE
	reset_on_save = false
	root_motion_track = _bundle.root_motion_path
	add_animation_library("", _bundle.animations)


## Each layer's value is its `[clip, mask]`. One whose clip or mask a rebuild has lost is left out.
func set_layers(layers: Dictionary[ClipwrightLayer, PackedStringArray]) -> void:
	var graph: AnimationNodeBlendTree = AnimationNodeBlendTree.new()
	_overlays.clear()
	_base = _add_clip(graph, 0, Bundle.REST)
	var top: String = "seek0"
	for layer: ClipwrightLayer in layers:
		var clip: String = layers[layer][0]
		var mask: String = layers[layer][1]
		if not _character.data.clips.has(clip) or (mask and not _character.data.get("masks", {}).has(mask)):
			continue
		_overlays.append(_overlay_of(layer, clip, mask))
		var number: int = _overlays.size()
		var sum: String = "add%d" % number
		_add_clip(graph, number, _character._animation_of(clip))
		graph.add_node(sum, AnimationNodeAdd2.new())
		graph.connect_node(sum, 0, top)
		graph.connect_node(sum, 1, "seek%d" % number)
		top = sum
	graph.connect_node("output", 0, top)
	tree_root = graph
	for index: int in _overlays.size():
		set("parameters/add%d/add_amount" % (index + 1), 1.0)


## `time` is in frames from 0, and the layers move on by `seconds`. With no such clip, it shows the rest pose.
func show_pose(clip: String, time: float, seconds: float) -> void:
	var fps: float = _character.data.fps
	_base.animation = _character._animation_of(clip)
	set(&"parameters/seek0/seek_request", time / fps)
	for index: int in _overlays.size():
		var layer: ClipwrightLayer = _overlays[index].layer
		var played: Clip = _overlays[index].clip
		layer.frame = 1 + played.wrap_time(maxf(0.0, layer.frame - 1 + seconds * fps * layer.speed), played.loop_start)
		set("parameters/seek%d/seek_request" % (index + 1), (layer.frame - 1) / fps)
	_turn = -2
	# Each seek would call the nearest event. The player announces them, on their own frames.
	var events: Node = get_parent().get_node(_bundle.events_path)
	events.set_block_signals(true)
	advance(0.0)
	events.set_block_signals(false)


func _post_process_key_value(_animation: Animation, track: int, key: Variant, _object: int, _part: int) -> Variant:
	if _overlays.is_empty() or track >= _below.size():
		return key
	if track == 0:
		_turn += 1
	if _turn < 0:
		_below[track] = key
		return key
	var overlay: Overlay = _overlays[_turn]
	var channel: Channel = _bundle.channels[track]
	var share: float = overlay.shares[track] * overlay.layer.weight
	if share == 0.0:
		return channel.origin
	var below: Variant = _below[track]
	_below[track] = channel.add(below, key, share) if overlay.is_additive else channel.blend(below, key, share)
	return channel.key_between(below, _below[track])


func _overlay_of(layer: ClipwrightLayer, clip: String, mask: String) -> Overlay:
	var overlay: Overlay = Overlay.new()
	overlay.layer = layer
	overlay.clip = Clip.new(clip, _character.data.clips[clip])
	overlay.is_additive = _character.data.clips[clip].has("additive")
	var weights: Dictionary = _character.mask_weights(mask) if mask else {}
	for channel: Channel in _bundle.channels:
		overlay.shares.append(weights.get(channel.path, 1.0))
	return overlay


func _add_clip(graph: AnimationNodeBlendTree, number: int, animation: StringName) -> AnimationNodeAnimation:
	var node: AnimationNodeAnimation = AnimationNodeAnimation.new()
	node.animation = animation
	graph.add_node("clip%d" % number, node)
	graph.add_node("seek%d" % number, AnimationNodeTimeSeek.new())
	graph.connect_node("seek%d" % number, 0, "clip%d" % number)
	return node
