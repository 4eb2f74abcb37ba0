@tool
extends Node3D
## The root of a scene in which the user has changed a `lamp`. In the editor, it poses the lamp and saves the scene. It
## then publishes a damaged build and a good one, and prints what has become of the lamp.

const BUNDLE: String = "res://out/lamp/lamp.glb"
const NEWCOMER: String = "res://out/newcomer/newcomer.glb"


func _ready() -> void:
	if Engine.is_editor_hint() and "--report" in OS.get_cmdline_user_args():
		report(get_tree())


## Static, since an import replaces the nodes.
static func report(tree: SceneTree) -> void:
	var files: EditorFileSystem = EditorInterface.get_resource_filesystem()
	await tree.create_timer(0.5).timeout
	while files.is_scanning():
		await tree.process_frame
	pose_lamp()
	save()
	DirAccess.copy_absolute("res://next/lamp/lamp.json", BUNDLE)
	files.reimport_files([BUNDLE])
	pose_lamp()
	for folder: String in ["lamp", "newcomer"]:
		DirAccess.make_dir_absolute("res://out/" + folder)
		for suffix: String in ["glb", "json"]:
			var file: String = "%s/%s.%s" % [folder, folder, suffix]
			DirAccess.copy_absolute("res://next/" + file, "res://out/" + file)
	DirAccess.copy_absolute("res://next/manifest.json", "res://out/manifest.json")
	var deadline_ms: int = Time.get_ticks_msec() + 30000
	while not is_imported(NEWCOMER) and Time.get_ticks_msec() < deadline_ms:
		await tree.process_frame
	await tree.create_timer(0.5).timeout
	var card: BaseMaterial3D = lamp().find_child("Card").get_active_material(0)
	var seen: Dictionary = {
		"newcomer": is_imported(NEWCOMER),
		"active": lamp().character.window_at("Flash", 5).name,
		"texture": card.albedo_texture.get_width(),
		"kept": [lamp().find_child("Torch") != null, lamp().worn_palette, card.albedo_color.to_html()],
	}
	save()
	print("REPORT ", JSON.stringify(seen))
	tree.quit()


static func is_imported(path: String) -> bool:
	return FileAccess.file_exists(path + ".import") and "dest_files" in FileAccess.get_file_as_string(path + ".import")


static func lamp() -> ClipwrightScene:
	return EditorInterface.get_edited_scene_root().get_node("Lamp")


static func pose_lamp() -> void:
	var clips: AnimationPlayer = lamp().get_node("AnimationPlayer")
	clips.play("Flash")
	clips.seek(0.1, true)
	clips.stop(true)


static func save() -> void:
	EditorInterface.save_scene_as(EditorInterface.get_edited_scene_root().scene_file_path, false)
