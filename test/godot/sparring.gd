extends "job.gd"
## Presses the example's keys, and gives the states and the damage of the fighter who is hit.


func answer(job: Dictionary) -> Dictionary:
	var ring: Node = load("res://ring.tscn").instantiate()
	ring.get_node("Right").position.x = job.distance - 0.5
	root.add_child(ring)
	var played: Array = []
	ring.get_node("Left").player.state_entered.connect(played.append)
	for frame: int in 90:
		if job.keys.has(str(frame)):
			var key: InputEventKey = InputEventKey.new()
			key.keycode = OS.find_keycode_from_string(job.keys[str(frame)])
			key.pressed = true
			root.push_input(key)
		await physics_frame
	return {"played": played, "damage": ring.get_node("Right").damage}
