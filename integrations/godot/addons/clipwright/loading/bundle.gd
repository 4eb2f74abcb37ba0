@tool
extends RefCounted
## A .glb as Godot's resources. The clips hold the file's own keys, so nothing is resampled at any frame rate.

const Channel = preload("channel.gd")
const Glb = preload("glb.gd")
const SceneReader = preload("scene_reader.gd")

const REST: StringName = &"RESET"
const TRACK_TYPES: Dictionary[String, Animation.TrackType] = {
	"translation": Animation.TYPE_POSITION_3D,
	"rotation": Animation.TYPE_ROTATION_3D,
	"scale": Animation.TYPE_SCALE_3D,
	"weights": Animation.TYPE_BLEND_SHAPE,
}

## Empty, or the end of a sentence that starts with the file's path.
var error: String
var scene: PackedScene = PackedScene.new()
var animations: AnimationLibrary = AnimationLibrary.new()
## Each clip's name in `animations`.
var animation_names: Dictionary[String, StringName] = {}
## In the order of every clip's tracks.
var channels: Array[Channel] = []
## By glTF node. A root has no parent.
var paths: Dictionary[int, NodePath]
var parents: Dictionary[int, int] = {}

## For each track, its channel's place in a glTF animation. Every clip lists the same channels, in the same order.
var _sources: PackedInt32Array = []


func _init(bytes: PackedByteArray, data: Dictionary) -> void:
	var glb: Glb = Glb.new(bytes)
	if "EXT_meshopt_compression" in glb.json.get("extensionsUsed", []):
		error = "is in the compact profile, which Godot cannot read. Build it with --profile standard."
		return
	var reader: SceneReader = SceneReader.new(glb)
	if not reader.root:
		error = "could not be read by Godot, whose own errors say why."
		return
	paths = reader.paths
	for node: int in glb.json.nodes.size():
		for child: int in glb.json.nodes[node].get("children", []):
			parents[child] = node
	# An animation with extras only repeats a clip. A channel with no node is a pointer, and those come last.
	var clips: Array = glb.json.get("animations", []).filter(func(clip: Dictionary) -> bool: return not clip.has("extras"))
	for source: int in clips[0].channels.size() if clips else 0:
		if clips[0].channels[source].target.has("node"):
			_add_channels(reader, clips[0].channels[source].target, source)
	scene.pack(reader.root)
	reader.root.free()

	animations.add_animation(REST, _rest_pose())
	for clip: Dictionary in clips:
		animation_names[clip.name] = _free_name(clip.name, data.clips)
		animations.add_animation(animation_names[clip.name], _read_clip(glb, clip, data.clips[clip.name], data.fps))


func _add_channels(reader: SceneReader, target: Dictionary, source: int) -> void:
	var node: int = target.node
	var holder: Node = reader.root.get_node(paths[node])
	var count: int = reader.rest_weights(node).size() if target.path == "weights" else 1
	for morph: int in count:
		var channel: Channel = Channel.new()
		channel.node = node
		channel.type = TRACK_TYPES[target.path]
		if target.path == "weights":
			var mesh: ArrayMesh = (holder as MeshInstance3D).mesh
			channel.path = NodePath("%s:%s" % [paths[node], mesh.get_blend_shape_name(morph)])
			channel.rest = reader.rest_weights(node)[morph]
			channel.node = reader.masking_node(node, morph)
			channel.morph = morph
			channel.morph_count = count
		else:
			channel.path = paths[node]
			channel.rest = reader.rest(node, target.path)
		channel.origin = _origin_of(channel, holder as Skeleton3D)
		channels.append(channel)
		_sources.append(source)


## Godot measures a bone from its rest matrix, and all else from the RESET animation.
func _origin_of(channel: Channel, skeleton: Skeleton3D) -> Variant:
	if not skeleton or channel.type == Animation.TYPE_POSITION_3D:
		return channel.rest
	var basis: Basis = skeleton.get_bone_rest(skeleton.find_bone(channel.path.get_subname(0))).basis
	if channel.type == Animation.TYPE_SCALE_3D:
		return basis.get_scale()
	return basis.get_rotation_quaternion()


## An AnimationLibrary refuses four characters in a name.
func _free_name(clip: String, clips: Dictionary) -> String:
	var name: String = RegEx.create_from_string(r"[/:,\[]").sub(clip, "_", true)
	while animations.has_animation(name) or (name != clip and clips.has(name)):
		name += "_"
	return name


func _rest_pose() -> Animation:
	var animation: Animation = Animation.new()
	for channel: Channel in channels:
		animation.track_insert_key(_add_track(animation, channel), 0.0, channel.rest)
	return animation


func _read_clip(glb: Glb, clip: Dictionary, data: Dictionary, fps: float) -> Animation:
	var animation: Animation = Animation.new()
	animation.step = 1.0 / fps
	animation.length = (data.frames if data.has("loopStart") else data.frames - 1) / fps
	# An Animation can only loop from its start, so a lead-in's end is marked for `play_section_with_markers`.
	if data.get("loopStart", 0) == 1:
		animation.loop_mode = Animation.LOOP_LINEAR
	elif data.has("loopStart"):
		animation.add_marker("loop", (data.loopStart - 1) / fps)
	var is_additive: bool = data.has("additive")
	for channel: Channel in channels:
		var track: int = _add_track(animation, channel)
		var sampler: Dictionary = clip.samplers[clip.channels[_sources[track]].sampler]
		if sampler.get("interpolation") == "STEP":
			animation.track_set_interpolation_type(track, Animation.INTERPOLATION_NEAREST)
		var seconds: PackedFloat32Array = glb.read_keys(sampler.input)
		var values: PackedFloat32Array = glb.read_keys(sampler.output)
		for key: int in seconds.size():
			var value: Variant = channel.key_in(values, key)
			animation.track_insert_key(track, seconds[key], channel.additive_key(value) if is_additive else value)
	return animation


func _add_track(animation: Animation, channel: Channel) -> int:
	var track: int = animation.add_track(channel.type)
	animation.track_set_path(track, channel.path)
	# A loop has its own closing pose.
	animation.track_set_interpolation_loop_wrap(track, false)
	return track
