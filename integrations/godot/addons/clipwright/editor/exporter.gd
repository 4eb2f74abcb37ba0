@tool
extends EditorExportPlugin
## Adds each manifest and its files to an export. Godot would leave them out, or put its own import in their place.

const Source = preload("../loading/source.gd")

const SETTING: String = "clipwright/export/manifests"


func _get_name() -> String:
	return "Clipwright"


func _export_begin(_features: PackedStringArray, _is_debug: bool, _path: String, _flags: int) -> void:
	for manifest: String in ProjectSettings.get_setting(SETTING):
		var source: Source = Source.new(manifest)
		if not _add_files(source):
			var message: String = "%s The project setting %s lists what is exported." % [source.error, SETTING]
			get_export_platform().add_message(EditorExportPlatform.EXPORT_MESSAGE_ERROR, "Clipwright", message)


func _add_files(source: Source) -> bool:
	if not source.read_manifest():
		return false
	add_file(source.manifest_path, source.manifest_bytes, false)
	for file: Dictionary in _files_of(source):
		var bytes: PackedByteArray = source.read_checked(file)
		if bytes.is_empty():
			return false
		add_file(source.path_of(file), bytes, false)
	return true


## Several characters may list one pack.
func _files_of(source: Source) -> Array[Dictionary]:
	var by_path: Dictionary[String, Dictionary] = {}
	for entry: Dictionary in source.characters.values():
		for file: Dictionary in [entry.data, entry.bundle] + entry.get("packs", {}).values():
			by_path[file.path] = file
	return by_path.values()
