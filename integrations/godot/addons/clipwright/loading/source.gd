@tool
extends RefCounted
## The files beside one manifest. A read that fails gives nothing, and leaves its reason in `error`.

const FORMAT_VERSION: int = 2

var manifest_path: String
var manifest_bytes: PackedByteArray
var characters: Dictionary
var error: String


func _init(path: String) -> void:
	manifest_path = path


func read_manifest() -> bool:
	manifest_bytes = _read(manifest_path)
	if manifest_bytes.is_empty():
		return false
	var manifest: Dictionary = parse_versioned(manifest_bytes, manifest_path)
	if manifest.is_empty():
		return false
	if manifest.get("characters") is not Dictionary:
		error = "%s is not a manifest. Give the path of manifest.json." % manifest_path
		return false
	characters = manifest.characters
	return true


func has_changed() -> bool:
	var bytes: PackedByteArray = FileAccess.get_file_as_bytes(manifest_path)
	return not bytes.is_empty() and bytes != manifest_bytes


func path_of(file: Dictionary) -> String:
	return manifest_path.get_base_dir().path_join(file.path)


func read_checked(file: Dictionary) -> PackedByteArray:
	var bytes: PackedByteArray = _read(path_of(file))
	if bytes.is_empty():
		return bytes
	var hashing: HashingContext = HashingContext.new()
	hashing.start(HashingContext.HASH_SHA256)
	hashing.update(bytes)
	if hashing.finish().hex_encode() == file.sha256:
		return bytes
	error = "%s is not the file that the manifest lists. It is damaged or being published: build again." % path_of(file)
	return PackedByteArray()


func parse_versioned(bytes: PackedByteArray, path: String) -> Dictionary:
	var json: JSON = JSON.new()
	var is_object: bool = json.parse(bytes.get_string_from_utf8()) == OK and json.data is Dictionary
	var version: Variant = json.data.get("formatVersion") if is_object else null
	if version is not float:
		error = "%s was not written by Clipwright." % path
	elif version < 1 or version > FORMAT_VERSION:
		error = "%s is in format %d, and this add-on reads up to %d. Update the add-on." % [path, version, FORMAT_VERSION]
	else:
		return json.data
	return {}


func _read(path: String) -> PackedByteArray:
	var bytes: PackedByteArray = FileAccess.get_file_as_bytes(path)
	if bytes.is_empty():
		error = "Could not read %s. Run clipwright build, and enable the Clipwright plugin before you export." % path
	return bytes
