extends "job.gd"
## Poses a model for each probe. With `own`, it uses Godot's stock nodes on `create_scene`, as a game's own tree would.


func answer(job: Dictionary) -> Array:
	var model: ClipwrightModel = add_model(job.id)
	var poses: Array = []
	for probe: Dictionary in job.probes:
		if probe.get("own"):
			poses.append(await own_tree(model.character, probe))
		else:
			poses.append(await played(model, probe))
	return poses


func played(model: ClipwrightModel, probe: Dictionary) -> Dictionary:
	model.worn_costume = probe.get("costume", "default")
	model.worn_palette = probe.get("palette", "default")
	model.player.reset()
	model.player.play(probe.state, probe.get("length", 0))
	var layers: Array[ClipwrightLayer] = []
	for layer: Dictionary in probe.get("layers", []):
		layers.append(model.add_layer(layer.clip, layer.get("mask", ""), layer.weight))
	model.transform = Transform3D.IDENTITY
	for _each: int in 3:
		model.update(probe.after / 3 / model.character.data.fps)
		model.transform *= model.player.take_root_motion()
	var sockets: Dictionary = sockets_of(model)
	await process_frame
	for layer: ClipwrightLayer in layers:
		model.remove_layer(layer)
	return pose_of(model).merged({"sockets": sockets})


func own_tree(character: ClipwrightCharacter, probe: Dictionary) -> Dictionary:
	var layer: Dictionary = probe.layers[0]
	var adds: bool = character.data.clips[layer.clip].has("additive")
	var mix: AnimationNode = AnimationNodeAdd2.new() if adds else AnimationNodeBlend2.new()
	if layer.has("mask"):
		var weights: Dictionary[NodePath, float] = character.mask_weights(layer.mask)
		mix.filter_enabled = true
		for path: NodePath in weights:
			mix.set_filter_path(path, weights[path] > 0.5)
	var graph: AnimationNodeBlendTree = AnimationNodeBlendTree.new()
	graph.add_node("mix", mix)
	graph.connect_node("output", 0, "mix")
	for input: int in 2:
		var clip: AnimationNodeAnimation = AnimationNodeAnimation.new()
		clip.animation = [probe.state, layer.clip][input]
		graph.add_node(str(input), clip)
		graph.connect_node("mix", input, str(input))
	var scene: Node3D = character.create_scene()
	var tree: AnimationTree = AnimationTree.new()
	tree.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	tree.tree_root = graph
	tree.anim_player = "../AnimationPlayer"
	scene.add_child(tree)
	root.add_child(scene)
	tree.set("parameters/mix/" + ("add_amount" if adds else "blend_amount"), layer.weight)
	tree.advance(0)
	tree.advance(probe.after / character.data.fps)
	await process_frame
	scene.queue_free()
	return pose_of(scene)
