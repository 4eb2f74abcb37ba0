extends SceneTree
## Reads a job from the first JSON file on the command line, and writes what `answer` gives to the second.


func _initialize() -> void:
	await process_frame
	var files: PackedStringArray = OS.get_cmdline_user_args()
	var result: Variant = await call("answer", JSON.parse_string(FileAccess.get_file_as_string(files[0])))
	FileAccess.open(files[1], FileAccess.WRITE).store_string(JSON.stringify(result, "", false, true))
	quit()


func add_model(id: String, manifest: String = "res://out/manifest.json") -> ClipwrightModel:
	var model: ClipwrightModel = ClipwrightModel.new()
	model.manifest = manifest
	model.character_id = id
	model.callback = ClipwrightModel.Callback.MANUAL
	root.add_child(model)
	return model


func add_scene(id: String) -> ClipwrightScene:
	var scene: ClipwrightScene = load("res://out/%s/%s.glb" % [id, id]).instantiate()
	scene.callback = ClipwrightActor.Callback.MANUAL
	root.add_child(scene)
	return scene


func move_by_root_motion(scene: Node3D, mixer: AnimationMixer) -> void:
	scene.quaternion *= mixer.get_root_motion_rotation()
	scene.position += scene.quaternion * mixer.get_root_motion_position()


## By glTF node.
func sockets_of(actor: ClipwrightActor) -> Dictionary:
	var sockets: Dictionary = {}
	for socket: String in actor.character.data.get("sockets", {}):
		sockets[int(actor.character.data.sockets[socket].node)] = numbers(actor.socket(socket).global_transform)
	return sockets


func numbers(placement: Transform3D) -> Array:
	var all: Array = []
	for column: Vector3 in [placement.basis.x, placement.basis.y, placement.basis.z, placement.origin]:
		all.append_array([column.x, column.y, column.z])
	return all


## By glTF node: its place in the world, its morph weights, the matrices that skin it, and its looks if it is shown.
func pose_of(scene: Node3D) -> Dictionary:
	var pose: Dictionary = {"nodes": {}, "morphs": {}, "skins": {}, "looks": {}}
	for node: Node3D in scene.find_children("*", "Node3D", true, false):
		if node is Skeleton3D:
			for bone: int in node.get_bone_count():
				var joint: int = node.get_bone_meta(bone, "extras").clipwright_node
				pose.nodes[joint] = numbers(node.global_transform * node.get_bone_global_pose(bone))
		elif node.has_meta("extras") and node is not BoneAttachment3D:
			var index: int = node.get_meta("extras").clipwright_node
			pose.nodes[index] = numbers(node.global_transform)
			if node is MeshInstance3D:
				pose.morphs[index] = range(node.get_blend_shape_count()).map(node.get_blend_shape_value)
				if node.skin:
					pose.skins[index] = skin_matrices(node)
				if node.is_visible_in_tree():
					pose.looks[index] = look_of(node.get_active_material(0))
	return pose


func look_of(material: BaseMaterial3D) -> Array:
	if not material:
		return []
	var color: Color = material.albedo_color.srgb_to_linear()
	var energy: float = material.emission_energy_multiplier * float(material.emission_enabled)
	var glow: Color = material.emission.srgb_to_linear() * energy
	return [color.r, color.g, color.b, color.a, glow.r, glow.g, glow.b, material.roughness]


func skin_matrices(mesh: MeshInstance3D) -> Array:
	var skeleton: Skeleton3D = mesh.get_node(mesh.skeleton)
	var matrices: Array = []
	for bind: int in mesh.skin.get_bind_count():
		var named: String = mesh.skin.get_bind_name(bind)
		var bone: int = skeleton.find_bone(named) if named else mesh.skin.get_bind_bone(bind)
		var placement: Transform3D = mesh.global_transform * skeleton.get_bone_global_pose(bone)
		matrices.append(numbers(placement * mesh.skin.get_bind_pose(bind)))
	return matrices
