extends "job.gd"
## Tells who moves an imported `dummy`, as a game copies it, stops it, and plays it in each way.


func answer(_job: Dictionary) -> Dictionary:
	var scene: ClipwrightScene = add_scene("dummy")
	var tree: ClipwrightController = scene.get_node("AnimationTree")
	var moves: Dictionary = {"controller": await is_moving(scene)}
	var copy: ClipwrightScene = scene.duplicate()
	root.add_child(copy)
	moves.copy = await is_moving(copy)
	copy.get_node("AnimationTree").callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	moves.manual = await is_moving(copy)
	# This player gets no time, so anything that moves is a mixer's doing.
	scene.player.play("Guard")
	scene.update(0.0)
	scene.get_node("AnimationPlayer").play("Walk")
	moves.underPlayer = await is_moving(scene)
	scene.get_node("AnimationPlayer").stop()
	scene.player.reset()
	scene.update(0.0)
	moves.afterPlayer = await is_moving(scene) and tree.active
	return moves


func is_moving(scene: Node3D) -> bool:
	await process_frame
	var before: Dictionary = pose_of(scene)
	for _each: int in 3:
		await process_frame
	return pose_of(scene) != before
