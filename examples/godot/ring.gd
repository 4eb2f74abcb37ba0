extends Node3D
## Gives the keys to the fighter on the left. The other one stands, and takes the hits.

const ATTACKS: Dictionary[Key, String] = {KEY_J: "Jab", KEY_K: "ForwardTilt", KEY_L: "UpStrong"}

@onready var _fighter: Fighter = $Left


func _physics_process(_delta: float) -> void:
	_fighter.run(signf(Input.get_axis("ui_left", "ui_right")))


func _unhandled_key_input(event: InputEvent) -> void:
	var key: InputEventKey = event
	if key.pressed and ATTACKS.has(key.keycode):
		_fighter.attack(ATTACKS[key.keycode])
