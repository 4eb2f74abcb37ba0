@tool
extends Node
## Hands each published .glb in the project to Clipwright's importer, and has it imported again after a rebuild.
##
## Godot chooses an importer by a file's suffix, and watches only that file. So this writes the choice into the file's
## import settings, together with a hash that covers the character's other files too.

const OpenScenes = preload("open_scenes.gd")
const Source = preload("../loading/source.gd")

const IMPORTER: String = "clipwright.character"
const BUILD: String = "build"
const MANIFEST: String = "manifest.json"
const POLL_SECONDS: float = 0.25

## By the manifest's path.
var _sources: Dictionary[String, Source] = {}
## The bundles that have changed since they were imported.
var _outdated: Dictionary[String, bool] = {}
var _open_scenes: OpenScenes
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


## Has a file imported again when the manifest next changes, or when the editor next starts.
static func retry_later(path: String) -> void:
	var settings: ConfigFile = ConfigFile.new()
	if settings.load(path + ".import") == OK:
		settings.set_value("params", BUILD, "")
		settings.save(path + ".import")


func _init(open_scenes: OpenScenes) -> void:
	_open_scenes = open_scenes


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
	# A build that has come since the import began is left for the next poll.
	if _open_scenes.is_announcing:
		return
	var manifests: Dictionary[String, bool] = {}
	for path: String in paths:
		var source: Source = source_of(path) if path.get_extension() == "glb" else null
		if source:
			manifests[source.manifest_path] = true
	for manifest: String in manifests:
		_watch(manifest)


func _after_import(paths: PackedStringArray) -> void:
	for path: String in paths:
		_outdated.erase(path)


func _watch(manifest: String) -> void:
	_sources[manifest] = Source.new(manifest)
	if _sources[manifest].read_manifest():
		_claim(_sources[manifest])


## Godot itself looks for changes only when its window gains the focus.
func _poll() -> void:
	if _open_scenes.is_importing() or _files.is_scanning():
		return
	for source: Source in _sources.values():
		if source.has_changed() and source.read_manifest():
			_claim(source)
	var paths: Array = _outdated.keys().filter(FileAccess.file_exists)
	var known: Array = paths.filter(_is_in_known_folder)
	_outdated.clear()
	for path: String in known:
		_files.update_file(path)
	if known:
		_files.reimport_files(known)
	# Only a scan finds a new character's folder.
	if known != paths:
		_files.scan()


func _is_in_known_folder(path: String) -> bool:
	return _files.get_filesystem_path(path.get_base_dir()) != null


func _claim(source: Source) -> void:
	for entry: Dictionary in source.characters.values():
		var bundle: String = source.path_of(entry.bundle)
		if _set_importer(bundle, IMPORTER, (entry.bundle.sha256 + entry.data.sha256).sha256_text()):
			_outdated[bundle] = true
		for pack: Dictionary in entry.get("packs", {}).values():
			_set_importer(source.path_of(pack), "skip")


## Returns whether the settings have changed.
func _set_importer(path: String, importer: String, build: String = "") -> bool:
	var settings: ConfigFile = ConfigFile.new()
	settings.load(path + ".import")
	var chosen: String = settings.get_value("remap", "importer", "")
	var is_set: bool = chosen == importer and settings.get_value("params", BUILD, "") == build
	if is_set or not FileAccess.file_exists(path):
		return false
	# Godot's own importer may have got there first. If the user has set that up, or has chosen another, it stands.
	if chosen not in ["", importer, "scene"] or not settings.get_value("params", "_subresources", {}).is_empty():
		return false
	if settings.has_section("params"):
		settings.erase_section("params")
	settings.set_value("remap", "importer", importer)
	if build:
		# An editor that is starting may not notice other settings, but it does notice an import by an older version.
		settings.set_value("remap", "importer_version", 0)
		settings.set_value("params", BUILD, build)
	return settings.save(path + ".import") == OK
