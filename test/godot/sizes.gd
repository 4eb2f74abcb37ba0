extends "job.gd"
## Gives the scale of one mesh in the world, or 0 if it is hidden, for each state and frame.


func answer(job: Dictionary) -> Array:
	var model: ClipwrightModel = add_model(job.id)
	var mesh: MeshInstance3D = model.find_children(job.mesh, "MeshInstance3D", true, false)[0]
	var scales: Array = []
	for probe: Array in job.probes:
		model.player.play(probe[0])
		model.update((probe[1] - 1) / model.character.data.fps)
		await process_frame
		scales.append(mesh.global_basis.x.length() if mesh.is_visible_in_tree() else 0.0)
	return scales
