# Reads FBX files with Godot's importer, and writes down what it finds. The argument is a JSON list of { path, fps }.
extends SceneTree


func _initialize():
	await process_frame
	for file in JSON.parse_string(FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0])):
		FileAccess.open(file.path + ".json", FileAccess.WRITE).store_string(JSON.stringify(read(file.path, file.fps)))
	quit()


func read(path, fps):
	var document = FBXDocument.new()
	var state = FBXState.new()
	state.bake_fps = fps
	state.handle_binary_image_mode = GLTFState.HANDLE_BINARY_IMAGE_MODE_EMBED_AS_UNCOMPRESSED
	assert(document.append_from_file(path, state) == OK)
	var scene = document.generate_scene(state, fps, false, false)
	root.add_child(scene)
	var skeletons = scene.find_children("*", "Skeleton3D", true, false)
	var skeleton = skeletons[0]
	var meshes = scene.find_children("*", "MeshInstance3D", true, false)
	var found = {"skeletons": skeletons.size(), "bones": [], "meshes": meshes.map(describe), "frames": []}
	for bone in skeleton.get_bone_count():
		found.bones.append(skeleton.get_bone_name(bone))
	found.rest = pose(skeleton, meshes)
	for player in scene.find_children("*", "AnimationPlayer", true, false):
		player.play(player.get_animation_list()[0])
		for frame in roundi(player.current_animation_length * fps) + 1:
			player.seek(frame / fps, true)
			found.frames.append(pose(skeleton, meshes))
	scene.free()
	return found


func pose(skeleton, meshes):
	var found = {"bones": [], "meshes": {}}
	for bone in skeleton.get_bone_count():
		found.bones.append(numbers(skeleton.global_transform * skeleton.get_bone_global_pose(bone)))
	for attachment in skeleton.find_children("*", "BoneAttachment3D", true, false):
		attachment.on_skeleton_update()
	for item in meshes:
		var weights = range(item.get_blend_shape_count()).map(item.get_blend_shape_value)
		found.meshes[item.name] = {"world": numbers(item.global_transform), "weights": weights}
	return found


func describe(item):
	var found = {"name": item.name, "binds": [], "surfaces": []}
	for bind in item.skin.get_bind_count() if item.skin else 0:
		var bone = item.skin.get_bind_name(bind)
		if not bone:
			bone = item.get_node(item.skeleton).get_bone_name(item.skin.get_bind_bone(bind))
		found.binds.append({"bone": bone, "matrix": numbers(item.skin.get_bind_pose(bind))})
	for surface in item.mesh.get_surface_count():
		var arrays = item.mesh.surface_get_arrays(surface)
		var material = item.mesh.surface_get_material(surface)
		var shapes = item.mesh.surface_get_blend_shape_arrays(surface)
		found.surfaces.append({
			"positions": points(arrays[Mesh.ARRAY_VERTEX]),
			"normals": points(arrays[Mesh.ARRAY_NORMAL]),
			"uvs": Array(arrays[Mesh.ARRAY_TEX_UV]).map(func(uv): return [uv.x, uv.y]) if arrays[Mesh.ARRAY_TEX_UV] else [],
			"bones": Array(arrays[Mesh.ARRAY_BONES]) if item.skin else [],
			"weights": Array(arrays[Mesh.ARRAY_WEIGHTS]) if item.skin else [],
			"morphs": shapes.map(func(shape): return points(shape[Mesh.ARRAY_VERTEX])),
			"material": material.resource_name if material else "",
			"textureWidth": material.albedo_texture.get_width() if material and material.albedo_texture else 0,
		})
	return found


func points(vectors):
	return Array(vectors).map(func(v): return [v.x, v.y, v.z]) if vectors else []


func numbers(transform):
	var b = transform.basis
	var o = transform.origin
	return [b.x.x, b.x.y, b.x.z, 0, b.y.x, b.y.y, b.y.z, 0, b.z.x, b.z.y, b.z.z, 0, o.x, o.y, o.z, 1]
