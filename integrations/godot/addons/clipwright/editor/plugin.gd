@tool
extends EditorPlugin

const Exporter = preload("exporter.gd")
const Importer = preload("importer.gd")
const Imports = preload("imports.gd")
const OpenScenes = preload("open_scenes.gd")

var _exporter: Exporter = Exporter.new()
var _importer: Importer = Importer.new()
var _open_scenes: OpenScenes = OpenScenes.new()


func _enter_tree() -> void:
	var usual: PackedStringArray = [ClipwrightLibrary.DEFAULT_MANIFEST]
	if not ProjectSettings.has_setting(Exporter.SETTING):
		ProjectSettings.set_setting(Exporter.SETTING, usual)
	ProjectSettings.set_initial_value(Exporter.SETTING, usual)
	ProjectSettings.set_as_basic(Exporter.SETTING, true)
	add_export_plugin(_exporter)
	add_import_plugin(_importer)
	add_child(_open_scenes)
	add_child(Imports.new(_open_scenes))


func _exit_tree() -> void:
	remove_import_plugin(_importer)
	remove_export_plugin(_exporter)


## The editor calls this just before it saves a scene.
func _apply_changes() -> void:
	_open_scenes.rest()
