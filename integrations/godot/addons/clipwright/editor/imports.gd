@tool
extends Node
## Hands each published .glb in the project to Clipwright's importer, and has it imported again after a rebuild.
##
## Godot chooses an importer by a file's suffix, and watches only that file. So this writes the choice into the file's
## import settings, together with a hash that covers the character's other files too.

const Source = preload("../loading/source.gd")

const IMPORTER: String = "clipwright.character"
const BUILD: String = "build"
const MANIFEST: String = "manifest.json"
const POLL_SECONDS: float = 0.25

## By the manifest's path.
var _sources: Dictionary[String, Source] = {}
var _is_importing: bool = false
var _files: EditorFileSystem = EditorInterface.get_resource_filesystem()


## The nearest manifest above a file, or null.
static func source_of(path: String) -> Source:
	var folder: String = path.get_base_dir()
	var source: Source = Source.new(folder.path_join(MANIFEST))
	if FileAccess.file_exists(source.manifest_path) and source.read_manifest():
		return source
	return null if folder == "res://" else source_of(folder)


## The character whose bundle this is. Empty if there is none.
static func id_of(source: Source, path: String) -> String:
	for id: String in source.characters:
		if source.path_of(source.characters[id].bundle) == path:
			return id
	return ""


func _enter_tree() -> void:
	_find_manifests("res://")
	_files.resources_reimporting.connect(_before_import)
	_files.resources_reimported.connect(_after_import)
	var timer: Timer = Timer.new()
	timer.wait_time = POLL_SECONDS
	timer.autostart = true
	timer.timeout.connect(_poll)
	add_child(timer)


func _find_manifests(folder: String) -> void:
	if FileAccess.file_exists(folder.path_join(".gdignore")):
		return
	if FileAccess.file_exists(folder.path_join(MANIFEST)):
		_watch(folder.path_join(MANIFEST))
	for child: String in DirAccess.get_directories_at(folder):
		if not child.begins_with("."):
			_find_manifests(folder.path_join(child))


func _before_import(paths: PackedStringArray) -> void:
	_is_importing = true
	var manifests: Dictionary[String, bool] = {}
	for path: String in paths:
		var source: Source = source_of(path) if path.get_extension() == "glb" else null
		if source:
			manifests[source.manifest_path] = true
	for manifest: String in manifests:
		_watch(manifest)


func _after_import(_paths: PackedStringArray) -> void:
	_is_importing = false


## The first poll follows, and imports whatever the editor has not seen a reason to.
func _watch(manifest: String) -> void:
	_sources[manifest] = Source.new(manifest)
	var source: Source = Source.new(manifest)
	if source.read_manifest():
		_claim(source)


func _poll() -> void:
	if _is_importing or _files.is_scanning():
		return
	for source: Source in _sources.values():
		if source.has_changed() and source.read_manifest():
			_claim(source)
			var outdated: PackedStringArray = _outdated(source)
			for path: String in outdated:
				_files.update_file(path)
			if outdated:
				_files.reimport_files(outdated)


func _claim(source: Source) -> void:
	for entry: Dictionary in source.characters.values():
		var build: String = JSON.stringify([entry.bundle.sha256, entry.data.sha256]).sha256_text()
		_set_importer(source.path_of(entry.bundle), IMPORTER, build)
		for pack: Dictionary in entry.get("packs", {}).values():
			_set_importer(source.path_of(pack), "skip", "")


## An import writes where it went, or that it failed. `_set_importer` takes that out.
func _outdated(source: Source) -> PackedStringArray:
	var paths: PackedStringArray = []
	for entry: Dictionary in source.characters.values():
		var settings: ConfigFile = _settings_of(source.path_of(entry.bundle))
		var is_done: bool = settings.has_section_key("remap", "path") or settings.has_section_key("remap", "valid")
		if settings.get_value("remap", "importer", "") == IMPORTER and not is_done:
			paths.append(source.path_of(entry.bundle))
	return paths


func _set_importer(path: String, importer: String, build: String) -> void:
	var old: ConfigFile = _settings_of(path)
	var chosen: String = old.get_value("remap", "importer", importer)
	var is_current: bool = old.has_section("remap") and chosen == importer and old.get_value("params", BUILD, "") == build
	# Godot's own importer may have got there first. If the user has set it up, or has chosen another, that stands.
	var is_untouched: bool = chosen == "scene" and old.get_value("params", "_subresources", {}).is_empty()
	if is_current or not FileAccess.file_exists(path) or not (chosen == importer or is_untouched):
		return
	var settings: ConfigFile = ConfigFile.new()
	settings.set_value("remap", "importer", importer)
	if build:
		# Scenes refer to the file by this id.
		settings.set_value("remap", "uid", old.get_value("remap", "uid") if old.has_section_key("remap", "uid") else null)
		settings.set_value("params", BUILD, build)
	settings.save(path + ".import")


func _settings_of(path: String) -> ConfigFile:
	var settings: ConfigFile = ConfigFile.new()
	settings.load(path + ".import")
	return settings
