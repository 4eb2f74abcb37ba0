extends SceneTree
## Stands alone, with no add-on. For each file that the editor has imported: which clips loop, the names of
## bones and meshes, and where the bones are at each `[clip, seconds]`.


func _initialize() -> void:
	await process_frame
	var files: PackedStringArray = OS.get_cmdline_user_args()
	var job: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(files[0]))
	var results: Array = job.files.map(describe.bind(job.times))
	FileAccess.open(files[1], FileAccess.WRITE).store_string(JSON.stringify(results))
	quit()


func describe(file: String, times: Array) -> Dictionary:
	var scene: Node = (load(file) as PackedScene).instantiate()
	root.add_child(scene)
	var clips: AnimationPlayer = scene.get_node("AnimationPlayer")
	var skeleton: Skeleton3D = scene.find_children("*", "Skeleton3D")[0]
	var bones: Array = range(skeleton.get_bone_count())
	var looping: Array = []
	for name: String in clips.get_animation_list():
		if clips.get_animation(name).loop_mode != Animation.LOOP_NONE:
			looping.append(roundi(clips.get_animation(name).length))
	var points: Array = []
	for time: Array in times:
		clips.play(time[0])
		clips.seek(time[1], true)
		points.append(bones.map(point_on.bind(skeleton)))
	var nodes: Array = scene.find_children("*", "MeshInstance3D").map(func(node: Node) -> String: return node.name)
	return {"loopingSeconds": looping, "bones": bones.map(skeleton.get_bone_name), "nodes": nodes, "points": points}


func point_on(bone: int, skeleton: Skeleton3D) -> Array:
	var point: Vector3 = skeleton.global_transform * skeleton.get_bone_global_pose(bone) * Vector3(0.1, 0.2, 0.1)
	return [point.x, point.y, point.z]
