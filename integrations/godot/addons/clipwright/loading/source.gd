@tool
extends RefCounted
## The files beside one manifest. A read that fails gives nothing, and leaves its reason in `error`.

const Names = preload("names.gd")

const FORMAT_VERSION: int = 2
const DAMAGED: String = "%s is damaged, or was changed after the build. Build it again."
## A build replaces a character's files one by one, and its manifest last.
const RETRY_PAUSES_MS: Array[int] = [25, 100, 400]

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
	var manifest: Dictionary = _parse_versioned(manifest_bytes, manifest_path)
	if manifest.is_empty():
		return false
	if manifest.get("characters") is not Dictionary:
		error = "%s is not a manifest. Give the path of manifest.json." % manifest_path
		return false
	if not manifest.characters.values().all(_is_entry):
		error = DAMAGED % manifest_path
		return false
	characters = manifest.characters
	return true


## A character's `entry`, its `data`, and the bytes of its `glb` if they are wanted, all from one build.
func read_character(id: String, with_glb: bool, tries: int = 0) -> Dictionary:
	if not characters.has(id):
		error = Names.unknown(manifest_path, "character", id, characters.keys())
		return {}
	var entry: Dictionary = characters[id]
	var text: PackedByteArray = read_checked(entry.data)
	var glb: PackedByteArray = read_checked(entry.bundle) if with_glb else PackedByteArray()
	if text and (glb or not with_glb):
		var data: Dictionary = _parse_versioned(text, path_of(entry.data))
		if not entry.get("packs", {}).has_all(data.get("packs", {}).keys()):
			error = DAMAGED % manifest_path
			return {}
		return {"entry": entry, "data": data, "glb": glb} if data else {}
	if tries == RETRY_PAUSES_MS.size():
		return {}
	OS.delay_msec(RETRY_PAUSES_MS[tries])
	return read_character(id, with_glb, tries + 1) if read_manifest() else {}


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


## No hash guards the manifest, so its shape is checked.
func _is_entry(entry: Variant) -> bool:
	if entry is not Dictionary or entry.get("packs", {}) is not Dictionary or entry.get("stale", false) is not bool:
		return false
	return ([entry.get("bundle"), entry.get("data")] + entry.get("packs", {}).values()).all(_is_file)


func _is_file(file: Variant) -> bool:
	return file is Dictionary and file.get("path") is String and file.get("sha256") is String


func _parse_versioned(bytes: PackedByteArray, path: String) -> Dictionary:
	var json: JSON = JSON.new()
	var is_object: bool = json.parse(bytes.get_string_from_utf8()) == OK and json.data is Dictionary
	var version: Variant = json.data.get("formatVersion") if is_object else null
	if not is_object:
		error = DAMAGED % path
	elif version is not float:
		error = "%s was not written by Clipwright." % path
	elif version < 1 or version > FORMAT_VERSION:
		var message: String = "%s is in format %d, and this add-on reads up to %d. Update the add-on."
		error = message % [path, version, FORMAT_VERSION]
	else:
		return json.data
	return {}


func _read(path: String) -> PackedByteArray:
	var bytes: PackedByteArray = FileAccess.get_file_as_bytes(path)
	if bytes.is_empty():
		error = "Could not read %s. Run clipwright build, and enable the Clipwright plugin before you export." % path
	return bytes
