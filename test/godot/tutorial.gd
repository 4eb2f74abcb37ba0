extends "job.gd"
## Plays the tutorial's game, and gives the damage after each of the job's keys.


func answer(job: Dictionary) -> Array:
	var game: Node = load("res://main.tscn").instantiate()
	root.add_child(game)
	var damages: Array = []
	for key: String in job.keys:
		var press: InputEventKey = InputEventKey.new()
		press.keycode = OS.find_keycode_from_string(key)
		press.pressed = true
		root.push_input(press)
		for frame: int in 60:
			await physics_frame
		damages.append(game.get_node("Damage").text)
	return damages
