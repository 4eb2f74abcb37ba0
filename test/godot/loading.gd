extends "job.gd"
## Loads the character `id` from each manifest, and tells what came of it.


func answer(job: Dictionary) -> Array:
	var results: Array = []
	for manifest: String in job.manifests:
		var library: ClipwrightLibrary = ClipwrightLibrary.open(manifest)
		var character: ClipwrightCharacter = library.load_character(job.id)
		results.append(describe(character) if character else library.error)
	return results


func describe(character: ClipwrightCharacter) -> Dictionary:
	var scene: Node3D = character.create_scene()
	var clips: AnimationPlayer = scene.get_node("AnimationPlayer")
	var loops: Dictionary = {}
	for name: String in clips.get_animation_list():
		var clip: Animation = clips.get_animation(name)
		var marked: float = clip.get_marker_time("loop") if clip.has_marker("loop") else 0.0
		loops[name] = [clip.loop_mode, roundi(clip.length / clip.step), roundi(marked / clip.step)]
	scene.free()
	return {"stale": character.stale, "loops": loops}
