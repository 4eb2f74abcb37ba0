@tool
extends EditorPlugin

const Exporter = preload("exporter.gd")
const Importer = preload("importer.gd")
const Imports = preload("imports.gd")

var _exporter: Exporter = Exporter.new()
var _importer: Importer = Importer.new()


func _enter_tree() -> void:
	var usual: PackedStringArray = [ClipwrightLibrary.DEFAULT_MANIFEST]
	if not ProjectSettings.has_setting(Exporter.SETTING):
		ProjectSettings.set_setting(Exporter.SETTING, usual)
	ProjectSettings.set_initial_value(Exporter.SETTING, usual)
	ProjectSettings.set_as_basic(Exporter.SETTING, true)
	add_export_plugin(_exporter)
	add_import_plugin(_importer)
	add_child(Imports.new())


func _exit_tree() -> void:
	remove_import_plugin(_importer)
	remove_export_plugin(_exporter)
