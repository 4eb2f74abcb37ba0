extends "job.gd"
## Tells what the imported `lamp` is made of, and what its AnimationPlayer and its player announce.


func answer(_job: Dictionary) -> Dictionary:
	var lamp: ClipwrightScene = add_scene("lamp")
	var other: ClipwrightScene = add_scene("lamp")
	var clips: AnimationPlayer = lamp.get_node("AnimationPlayer")
	var card: MeshInstance3D = lamp.find_child("Card")
	var flash: Animation = clips.get_animation("Flash")
	var markers: Dictionary = {}
	for marker: String in flash.get_marker_names():
		markers[marker] = roundi(flash.get_marker_time(marker) * 60) + 1
	var heard: Array = []
	var events: ClipwrightEvents = lamp.get_node("Events")
	events.reached.connect(func(event: String, argument: String) -> void: heard.append([event, argument]))
	clips.play("Flash")
	for _each: int in 15:
		await process_frame
	lamp.player.play("Flash")
	for _each: int in 5:
		lamp.update(1.0 / 60)
	var loops: Callable = func(clip: String) -> bool: return clips.get_animation(clip).loop_mode
	var glow: Callable = func(mesh: MeshInstance3D) -> float: return mesh.get_active_material(0).emission.r
	return {
		"clips": clips.get_animation_list(),
		"loops": Array(clips.get_animation_list()).filter(loops),
		"markers": markers,
		"heard": heard,
		"socket": [lamp.socket("grip").get_class(), lamp.socket("grip").name],
		"texture": card.get_active_material(0).albedo_texture.load_path.get_basename().get_extension(),
		"glow": [card, other.find_child("Card")].map(glow),
		"sharesCharacter": lamp.character == other.character,
	}
