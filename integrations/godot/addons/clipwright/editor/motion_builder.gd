@tool
extends RefCounted
## Makes a controller's state into an AnimationNode, and notes in the state's plan what the tree's script has to set.
##
## Godot's blend spaces play each clip at its own length. To keep them in step, each is stretched to one second, and a
## TimeScale node plays the blend at its mixed length.

const Bundle = preload("../loading/bundle.gd")
const Owners = preload("../playing/owners.gd")
const Retiming = preload("retiming.gd")
const State = preload("../playing/state.gd")

const SPACING: float = 240.0

var _bundle: Bundle
var _fps: float
var _losses: Dictionary[String, bool]
var _retiming: Retiming


func _init(bundle: Bundle, losses: Dictionary[String, bool]) -> void:
	_bundle = bundle
	_fps = bundle.data.fps
	_losses = losses
	_retiming = Retiming.new(bundle)


static func rest_node() -> AnimationNodeAnimation:
	var node: AnimationNodeAnimation = AnimationNodeAnimation.new()
	node.animation = Bundle.REST
	return node


## `path` is where the node's parameters are in the tree.
func state_node(state: Dictionary, path: String, plan: Dictionary) -> AnimationRootNode:
	var is_plain: bool = state.motion.has("clip") and not state.has("speedBy") and state.postures.is_empty()
	plan.motion = {}
	plan.is_empty = state.motion.get("clip", "") == null
	var motion: AnimationRootNode = _motion_node(state, state.motion, path + "/motion", plan.motion, not is_plain)
	# The clip that is listed first stands for the state.
	var lead: Dictionary = plan.motion
	while lead.has("motions"):
		lead = lead.motions[0]
	plan.merge(lead)
	if is_plain:
		return motion
	var graph: AnimationNodeBlendTree = AnimationNodeBlendTree.new()
	graph.add_node("motion", motion)
	plan.postures = []
	var top: String = "motion"
	for posture: Dictionary in state.postures:
		top = _add_posture(graph, top, posture.clip, plan.postures.size() + 1)
		plan.postures.append({"path": "%s/%s/add_amount" % [path, top], "weight": posture.weight})
	var column: int = plan.postures.size() + 1
	graph.add_node("speed", AnimationNodeTimeScale.new(), Vector2(column * SPACING, 0))
	graph.connect_node("speed", 0, top)
	graph.connect_node("output", 0, "speed")
	graph.set_node_position("output", Vector2((column + 1) * SPACING, 0))
	plan.speed_path = path + "/speed/scale"
	plan.speed_by = state.get("speedBy", -1)
	return graph


func _add_posture(graph: AnimationNodeBlendTree, below: String, clip: String, number: int) -> String:
	var pose: String = "posture %d" % number
	var sum: String = "add %d" % number
	graph.add_node(pose, _clip_node({}, {"clip": clip, "speed": 1.0}, {}, true), Vector2(number - 1, 1) * SPACING)
	graph.add_node(sum, AnimationNodeAdd2.new(), Vector2(number * SPACING, 0))
	(graph.get_node(sum) as AnimationNodeAdd2).sync = true
	graph.connect_node(sum, 0, below)
	graph.connect_node(sum, 1, pose)
	return sum


func _motion_node(
	state: Dictionary, motion: Dictionary, path: String, plan: Dictionary, in_step: bool
) -> AnimationRootNode:
	if motion.has("clip"):
		return _clip_node(state, motion, plan, in_step)
	plan.merge({"path": path + "/blend_position", "blend": motion.blend, "by": motion.by, "motions": []})
	var space: AnimationRootNode = _line(motion, plan) if motion.by.size() == 1 else _plane(state, motion, plan)
	space.sync = true
	for index: int in motion.motions.size():
		plan.motions.append({})
		var child_path: String = "%s/%d" % [path, index]
		var child: AnimationRootNode = _motion_node(state, motion.motions[index], child_path, plan.motions[-1], true)
		space.add_blend_point(child, plan.points[index])
	for corner: int in range(0, plan.get("triangles", []).size(), 3):
		space.add_triangle(plan.triangles[corner], plan.triangles[corner + 1], plan.triangles[corner + 2])
	return space


func _line(motion: Dictionary, plan: Dictionary) -> AnimationNodeBlendSpace1D:
	plan.points = motion.points.map(func(point: Array) -> float: return point[0])
	var space: AnimationNodeBlendSpace1D = AnimationNodeBlendSpace1D.new()
	space.max_space = maxf(plan.points.max(), space.max_space)
	space.min_space = minf(plan.points.min(), 0.0)
	space.value_label = _name_of(motion.by[0])
	return space


func _plane(state: Dictionary, motion: Dictionary, plan: Dictionary) -> AnimationNodeBlendSpace2D:
	plan.points = motion.points.map(func(point: Array) -> Vector2: return Vector2(point[0], point[1]))
	plan.triangles = Geometry2D.triangulate_delaunay(plan.points)
	var space: AnimationNodeBlendSpace2D = AnimationNodeBlendSpace2D.new()
	space.auto_triangles = false
	for point: Vector2 in plan.points:
		space.max_space = space.max_space.max(point)
		space.min_space = space.min_space.min(point)
	space.x_label = _name_of(motion.by[0])
	space.y_label = _name_of(motion.by[1])
	if plan.triangles.is_empty():
		space.blend_mode = AnimationNodeBlendSpace2D.BLEND_MODE_DISCRETE_CARRY
		_losses["the blending in %s, whose points lie on one line, so that it plays the nearest" % state.name] = true
	return space


func _clip_node(state: Dictionary, motion: Dictionary, plan: Dictionary, in_step: bool) -> AnimationNodeAnimation:
	var node: AnimationNodeAnimation = rest_node()
	plan.merge({"seconds": 1.0, "loops": false})
	if motion.clip == null:
		if not is_same(motion, state.motion):
			_losses["the empty motion in the blend %s, which shows the rest pose" % state.name] = true
		return node
	var clip: Dictionary = _bundle.data.clips[motion.clip]
	var owner: Dictionary = Owners.of(_bundle.data, motion.clip, state.get("name", ""))
	var frame_data: Dictionary = owner.merged({"clip": motion.clip}, true).merged({"play": "free"})
	var timing: State = State.new(frame_data, _bundle.data.clips)
	plan.loops = clip.has("loopStart") or owner.get("play") == "loop"
	plan.frames = clip.frames if owner.get("play") in ["loop", "none"] else timing.last_frame(timing.ground, 0, 1 << 30)
	plan.windows = timing.windows
	var is_pose: bool = plan.frames == 1 and not owner.has("frames")
	plan.seconds = (1.0 if is_pose else plan.frames / _fps) / motion.speed
	if clip.get("loopStart", 1) > 1:
		_losses["the lead-in of %s, which repeats with its loop" % motion.clip] = true
	node.animation = _retiming.animation_for(timing, plan.frames, state.get("name", ""))
	var animation: Animation = _bundle.animations.get_animation(node.animation)
	if in_step or motion.speed != 1.0 or plan.loops != (animation.loop_mode == Animation.LOOP_LINEAR):
		node.use_custom_timeline = true
		node.stretch_time_scale = true
		var share: float = 1.0 if plan.loops else animation.length * _fps / plan.frames
		node.timeline_length = (1.0 if in_step else plan.seconds) * share
		node.loop_mode = Animation.LOOP_LINEAR if plan.loops else Animation.LOOP_NONE
	if state.has("syncsFeet") and plan.loops:
		for footfall: Dictionary in clip.get("sync", []):
			if footfall.name == "left":
				node.start_offset = (footfall.frame - 1) / plan.frames * node.timeline_length
				break
	return node


func _name_of(parameter: int) -> String:
	return _bundle.data.controller.parameters[parameter].name
