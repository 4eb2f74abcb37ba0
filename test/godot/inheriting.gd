@tool
extends Node3D
## The root of a scene in which the user has changed a `lamp`. In the editor, it saves the scene, publishes another
## build, and prints what has become of the lamp.


func _ready() -> void:
	if not Engine.is_editor_hint() or "--report" not in OS.get_cmdline_user_args():
		return
	var files: EditorFileSystem = EditorInterface.get_resource_filesystem()
	await get_tree().create_timer(0.5).timeout
	while files.is_scanning():
		await get_tree().process_frame
	EditorInterface.save_scene_as(scene_file_path, false)
	var tree: SceneTree = get_tree()
	files.resources_reimported.connect(get_script().report.bind(tree), CONNECT_DEFERRED | CONNECT_ONE_SHOT)
	for file: String in ["lamp/lamp.glb", "lamp/lamp.json", "manifest.json"]:
		DirAccess.copy_absolute("res://next/" + file, "res://out/" + file)


static func report(paths: PackedStringArray, tree: SceneTree) -> void:
	await tree.create_timer(0.5).timeout
	var lamp: ClipwrightScene = EditorInterface.get_edited_scene_root().get_node("Lamp")
	var kept: Array = [lamp.find_child("Torch") != null, lamp.worn_palette, lamp.find_child("Card").get_active_material(0).albedo_color.to_html()]
	print("REPORT ", JSON.stringify({"imported": paths, "active": lamp.character.window_at("Flash", 5).name, "kept": kept}))
	tree.quit()
