extends SceneTree
## Stands alone, with no add-on. Loads bundle.glb with Godot's own loader, and gives its vertices for each probe.
## Headless Godot deforms nothing, so the sums are done here, from Godot's own meshes, skins and poses.


func _initialize() -> void:
	await process_frame
	var files: PackedStringArray = OS.get_cmdline_user_args()
	var job: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(files[0]))
	var document: GLTFDocument = GLTFDocument.new()
	var state: GLTFState = GLTFState.new()
	state.bake_fps = job.fps
	document.append_from_file("res://bundle.glb", state)
	var scene: Node = document.generate_scene(state, job.fps, false, false)
	root.add_child(scene)
	var clips: AnimationPlayer = scene.get_node("AnimationPlayer")
	for clip: String in clips.get_animation_list():
		remove_value_tracks(clips.get_animation(clip))
	var meshes: Array = job.meshes.map(
		func(name: String) -> Node: return scene.find_children(name, "MeshInstance3D")[0]
	)
	# Godot does not apply a mesh's default morph weights, which the rest pose needs.
	for mesh: Dictionary in state.json.meshes:
		for morph: int in mesh.get("weights", []).size() if mesh.name in job.meshes else 0:
			meshes[job.meshes.find(mesh.name)].set_blend_shape_value(morph, mesh.weights[morph])
	var poses: Array = [meshes.map(vertices_of)]
	for probe: Array in job.probes:
		clips.play(probe[0])
		clips.seek(probe[1] / job.fps, true)
		poses.append(meshes.map(vertices_of))
	FileAccess.open(files[1], FileAccess.WRITE).store_string(JSON.stringify(poses))
	quit()


## Godot gives the tracks of materials and visibility under a skeleton paths that lead nowhere, and then warns of them.
func remove_value_tracks(clip: Animation) -> void:
	for track: int in range(clip.get_track_count() - 1, -1, -1):
		if clip.track_get_type(track) == Animation.TYPE_VALUE:
			clip.remove_track(track)


static func vertices_of(instance: MeshInstance3D) -> Array:
	var skeleton: Skeleton3D = instance.get_node(instance.skeleton)
	var matrices: Array[Transform3D] = []
	for bind: int in instance.skin.get_bind_count():
		var pose: Transform3D = skeleton.get_bone_global_pose(instance.skin.get_bind_bone(bind))
		matrices.append(skeleton.global_transform * pose * instance.skin.get_bind_pose(bind))
	var numbers: Array = []
	for surface: int in instance.mesh.get_surface_count():
		var arrays: Array = instance.mesh.surface_get_arrays(surface)
		var points: PackedVector3Array = morphed(instance, surface, arrays[Mesh.ARRAY_VERTEX])
		for vertex: int in points.size():
			var sum: Vector3 = Vector3.ZERO
			for slot: int in range(vertex * 4, vertex * 4 + 4):
				sum += matrices[arrays[Mesh.ARRAY_BONES][slot]] * points[vertex] * arrays[Mesh.ARRAY_WEIGHTS][slot]
			numbers.append_array([sum.x, sum.y, sum.z])
	return numbers


static func morphed(instance: MeshInstance3D, surface: int, base: PackedVector3Array) -> PackedVector3Array:
	var points: PackedVector3Array = base.duplicate()
	var shapes: Array[Array] = instance.mesh.surface_get_blend_shape_arrays(surface)
	for shape: int in shapes.size():
		var weight: float = instance.get_blend_shape_value(shape)
		var shaped: PackedVector3Array = shapes[shape][Mesh.ARRAY_VERTEX]
		for vertex: int in points.size():
			points[vertex] += (shaped[vertex] - base[vertex]) * weight
	return points
