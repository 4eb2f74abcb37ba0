@tool
extends Node3D
## The root of in_editor.tscn. When the editor opens that scene, it prints what the model has made, and quits.


func _ready() -> void:
	if not Engine.is_editor_hint() or "--report" not in OS.get_cmdline_user_args():
		return
	var model: ClipwrightModel = $Model
	while model.player and model.player.frame < 10 or EditorInterface.get_resource_filesystem().is_scanning():
		await get_tree().process_frame
	var mesh: MeshInstance3D = model.find_children("*", "MeshInstance3D", true, false)[0]
	var skeleton: Skeleton3D = mesh.get_node(mesh.skeleton)
	var thigh: int = skeleton.find_bone("thigh.L")
	var saved: PackedScene = PackedScene.new()
	saved.pack(self)
	var report: Dictionary = {
		"state": model.player.state,
		"textured": mesh.get_active_material(0).albedo_texture != null,
		"posed": not skeleton.get_bone_pose(thigh).is_equal_approx(skeleton.get_bone_rest(thigh)),
		"savedNodes": saved.get_state().get_node_count(),
	}
	print("REPORT ", JSON.stringify(report))
	get_tree().quit()
