@tool
extends EditorPlugin

const Exporter = preload("exporter.gd")

var _exporter: Exporter = Exporter.new()


func _enter_tree() -> void:
	var usual: PackedStringArray = [ClipwrightLibrary.DEFAULT_MANIFEST]
	if not ProjectSettings.has_setting(Exporter.SETTING):
		ProjectSettings.set_setting(Exporter.SETTING, usual)
	ProjectSettings.set_initial_value(Exporter.SETTING, usual)
	ProjectSettings.set_as_basic(Exporter.SETTING, true)
	add_export_plugin(_exporter)


func _exit_tree() -> void:
	remove_export_plugin(_exporter)
