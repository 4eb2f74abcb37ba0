extends "job.gd"
## Publishes other builds under a model that is playing, and tells where it is after each.


func answer(job: Dictionary) -> Array:
	var model: ClipwrightModel = add_model("post", "res://live/manifest.json")
	var sword: Node3D = Node3D.new()
	model.socket("grip").add_child(sword)
	model.player.play("Slide")
	model.update(5 / model.character.data.fps)
	var layer: ClipwrightLayer = model.add_layer("Raise")
	layer.speed = 0
	model.update(0)
	var seen: Array = []
	for build: String in job.builds:
		for file: String in ["post/post.glb", "post/post.json", "manifest.json"]:
			DirAccess.copy_absolute("res://%s/%s" % [build, file], "res://live/" + file)
		OS.delay_msec(250)
		for _each: int in 3:
			await process_frame
		var at: Vector3 = sword.global_position
		var skeletons: int = model.find_children("*", "Skeleton3D", true, false).size()
		seen.append([model.character._revision, model.player.state, model.player.frame, skeletons, at.x, at.y])
	return seen
