extends "job.gd"
## Steps an imported controller, with the parameters that each frame sets, and gives its states, travel and poses.


func answer(job: Dictionary) -> Array:
	var scene: ClipwrightScene = load("res://out/%s/%s.glb" % [job.id, job.id]).instantiate()
	var tree: ClipwrightController = scene.get_node("AnimationTree")
	tree.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	root.add_child(scene)
	var skeleton: Skeleton3D = scene.find_children("*", "Skeleton3D")[0]
	var frames: Array = []
	tree.update(0)
	for inputs: Dictionary in job.frames:
		for parameter: String in inputs:
			tree.set_parameter(parameter, inputs[parameter])
		tree.update(1.0 / 60)
		move_by_root_motion(scene, tree)
		var states: Array = job.layers.map(tree.state_of)
		var bones: Array = job.bones.map(skeleton.find_bone).map(skeleton.get_bone_pose).map(numbers)
		frames.append({"states": states, "place": numbers(scene.transform).slice(9), "bones": bones})
	return frames
