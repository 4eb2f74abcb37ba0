extends "job.gd"
## Makes one bad call after another, and tells where the model is a frame after each.


func answer(_job: Dictionary) -> Array:
	var model: ClipwrightModel = add_model("post")
	var player: ClipwrightPlayer = model.player
	var layer: ClipwrightLayer = model.add_layer("Raise")
	player.play("Slide")
	var calls: Array[Callable] = [
		model.update.bind(NAN),
		layer.set.bind("frame", NAN),
		layer.set.bind("speed", NAN),
		layer.set.bind("weight", NAN),
		player.restore.bind(player.save().merged({"state": "Gone"}, true)),
		player.restore.bind(player.save().merged({"queued": "Gone"}, true)),
		player.restore.bind(player.save().merged({"fraction": NAN}, true)),
		player.restore.bind(player.save().merged({"travel": Transform3D(Basis(), Vector3(NAN, 0, 0))}, true)),
	]
	var seen: Array = []
	for bad: Callable in calls:
		bad.call()
		model.update(1 / model.character.data.fps)
		var at: Vector3 = model.socket("grip").global_position
		seen.append([player.state, player.frame, at.x, at.y])
	return seen
