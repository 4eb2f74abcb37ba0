@tool
extends RefCounted
## Makes a .glb into a scene and a bundle.

const Bundle = preload("bundle.gd")
const Channel = preload("channel.gd")
const ClipReader = preload("clip_reader.gd")
const Glb = preload("glb.gd")
const LookReader = preload("look_reader.gd")
const SceneReader = preload("scene_reader.gd")

const TRACK_TYPES: Dictionary[String, Animation.TrackType] = {
	"translation": Animation.TYPE_POSITION_3D,
	"rotation": Animation.TYPE_ROTATION_3D,
	"scale": Animation.TYPE_SCALE_3D,
	"weights": Animation.TYPE_BLEND_SHAPE,
}

## Empty, or the end of a sentence that starts with the file's path.
var error: String
## Null after an error. It is the caller's to free.
var root: Node3D
var bundle: Bundle = Bundle.new()
## The animated values that Godot's materials do not have.
var losses: PackedStringArray

var _scene: SceneReader


func _init(glb: Glb, data: Dictionary) -> void:
	if glb.is_compact():
		error = "is in the compact profile, which Godot cannot read. Build it with --profile standard."
		return
	_scene = SceneReader.new(glb)
	root = _scene.root
	if not root:
		error = "could not be read by Godot, whose own errors say why."
		return
	bundle.data = data
	bundle.paths = _scene.paths
	for node: int in glb.json.nodes.size():
		for child: int in glb.json.nodes[node].get("children", []):
			bundle.parents[child] = node
	_add_helpers()
	_add_sockets()
	_add_channels(glb)
	var clips: ClipReader = ClipReader.new(bundle)
	bundle.animations.add_animation(Bundle.REST, clips.rest_pose())
	clips.add_bundle(glb)


## Packs the scene into the bundle, and frees it.
func take_bundle() -> Bundle:
	bundle.scene = PackedScene.new()
	bundle.scene.pack(root)
	root.free()
	return bundle


func _add_helpers() -> void:
	bundle.events_path = _add_node(root, ClipwrightEvents.new(), "Events")
	if bundle.data.clips.values().any(func(clip: Dictionary) -> bool: return clip.has("rootMotion")):
		bundle.root_motion_path = _add_node(root, Node3D.new(), "RootMotion")


func _add_sockets() -> void:
	for socket: String in bundle.data.get("sockets", {}):
		var path: NodePath = bundle.paths[int(bundle.data.sockets[socket].node)]
		var holder: Node = root.get_node(NodePath(path.get_concatenated_names()))
		var follower: Node3D = BoneAttachment3D.new() if holder is Skeleton3D else Node3D.new()
		if holder is Skeleton3D:
			(follower as BoneAttachment3D).bone_name = path.get_concatenated_subnames()
		bundle.socket_paths[socket] = _add_node(holder, follower, socket)
	# An attachment would work these out by itself, and the editor would then save them as the user's own changes.
	for attachment: BoneAttachment3D in root.find_children("*", "BoneAttachment3D"):
		var skeleton: Skeleton3D = attachment.get_parent()
		attachment.bone_idx = skeleton.find_bone(attachment.bone_name)
		attachment.transform = skeleton.get_bone_global_pose(attachment.bone_idx)


## Every clip of a bundle has the same channels.
func _add_channels(glb: Glb) -> void:
	var look: LookReader = LookReader.new(glb, _scene)
	bundle.look_path = _add_node(root, look.node, "Look")
	var clips: Array = glb.clips()
	for json: Dictionary in clips[0].channels if clips else []:
		if look.has_channel(json.target):
			bundle.channels.append_array(look.channels_for(json.target))
		else:
			bundle.channels.append_array(_node_channels(json.target))
	losses = look.losses


func _node_channels(target: Dictionary) -> Array[Channel]:
	var node: int = target.node
	var path: NodePath = bundle.paths[node]
	var holder: Node = root.get_node(path)
	var channels: Array[Channel] = []
	for morph: int in _scene.rest_weights(node).size() if target.path == "weights" else 1:
		var channel: Channel = Channel.new()
		channel.target = Channel.target_of(target)
		channel.type = TRACK_TYPES[target.path]
		if target.path == "weights":
			var mesh: ArrayMesh = (holder as MeshInstance3D).mesh
			channel.node = _scene.masking_node(node, morph)
			channel.path = NodePath("%s:%s" % [path, mesh.get_blend_shape_name(morph)])
			channel.rest = _scene.rest_weights(node)[morph]
			channel.width = _scene.rest_weights(node).size()
			channel.offset = morph
		else:
			channel.node = node
			channel.path = path
			channel.rest = _scene.rest(node, target.path)
			channel.width = 4 if target.path == "rotation" else 3
		channel.origin = _origin_of(channel, holder as Skeleton3D)
		channels.append(channel)
	return channels


## Godot measures a bone from its rest matrix, and all else from the RESET animation.
func _origin_of(channel: Channel, skeleton: Skeleton3D) -> Variant:
	if not skeleton or channel.type == Animation.TYPE_POSITION_3D:
		return channel.rest
	var basis: Basis = skeleton.get_bone_rest(skeleton.find_bone(channel.path.get_subname(0))).basis
	if channel.type == Animation.TYPE_SCALE_3D:
		return basis.get_scale()
	return basis.get_rotation_quaternion()


## If the name is taken, Godot adds a number to it.
func _add_node(parent: Node, node: Node, name: String) -> NodePath:
	node.name = name
	parent.add_child(node, true)
	node.owner = root
	return root.get_path_to(node)
