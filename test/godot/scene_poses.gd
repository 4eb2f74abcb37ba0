extends "job.gd"
## Poses an imported scene for each probe: by its player, or with `own`, by its AnimationPlayer.


func answer(job: Dictionary) -> Array:
	var poses: Array = []
	for probe: Dictionary in job.probes:
		var scene: ClipwrightScene = add_scene(job.id)
		scene.worn_costume = probe.get("costume", "default")
		scene.worn_palette = probe.get("palette", "default")
		var seconds: float = probe.after / scene.character.data.fps
		if probe.get("own"):
			var clips: AnimationPlayer = scene.get_node("AnimationPlayer")
			clips.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
			clips.play(probe.state)
			clips.advance(0)
			clips.advance(seconds)
			move_by_root_motion(scene, clips)
		else:
			scene.player.play(probe.state)
			for layer: Dictionary in probe.get("layers", []):
				scene.add_layer(layer.clip, layer.get("mask", ""), layer.weight)
			scene.update(seconds)
			scene.transform = scene.player.take_root_motion()
		await process_frame
		await process_frame
		var vertices: Dictionary = vertices_in(scene) if probe.get("skin") else {}
		poses.append(pose_of(scene).merged({"sockets": sockets_of(scene), "vertices": vertices}))
		scene.queue_free()
	return poses


## By glTF node: the skinned vertices, from Godot's own meshes, skins and poses. Headless Godot deforms nothing.
func vertices_in(scene: Node3D) -> Dictionary:
	var all: Dictionary = {}
	for instance: MeshInstance3D in scene.find_children("*", "MeshInstance3D"):
		if instance.skin and instance.visible:
			all[int(instance.get_meta("extras").clipwright_node)] = preload("skinned.gd").vertices_of(instance)
	return all
