@tool
class_name ClipwrightLibrary
extends RefCounted
## The characters of one manifest. Each is loaded once, and shared.

const BundleReader = preload("loading/bundle_reader.gd")
const Glb = preload("loading/glb.gd")
const Source = preload("loading/source.gd")

const DEFAULT_MANIFEST: String = "res://out/manifest.json"
const _POLL_MS: int = 200

static var _opened: Dictionary[String, WeakRef] = {}

## Why the last load or refresh failed. Empty if it did not.
var error: String
var ids: PackedStringArray:
	get:
		return PackedStringArray(_source.characters.keys())

var _source: Source
var _loaded: Dictionary[String, ClipwrightCharacter] = {}
var _next_poll_ms: int = 0


## All who open the same path share one library. If the manifest cannot be read, [member error] says why.
static func open(manifest: String = DEFAULT_MANIFEST) -> ClipwrightLibrary:
	var library: ClipwrightLibrary = _opened[manifest].get_ref() if _opened.has(manifest) else null
	if not library:
		library = ClipwrightLibrary.new()
		library._source = Source.new(manifest)
		_opened[manifest] = weakref(library)
	if library._source.characters.is_empty():
		library.error = ""
		library._read_manifest()
	return library


## Null if it cannot be loaded.
func load_character(id: String) -> ClipwrightCharacter:
	return _load(id, true)


## Leaves the .glb unread, as a server would. It plays states and gives root motion, but no poses.
func load_frame_data(id: String) -> ClipwrightCharacter:
	return _load(id, false)


## Reads the manifest again, and swaps what was rebuilt into the loaded characters. Returns their ids.
## A character that is gone from the manifest, or whose rebuild cannot be read, plays on as it is.
func refresh() -> PackedStringArray:
	error = ""
	var swapped: PackedStringArray = []
	if _read_manifest():
		for id: String in _loaded:
			var character: ClipwrightCharacter = _loaded[id]
			var revision: int = character._revision
			if _source.characters.has(id) and _update(character, character._bundle != null):
				if character._revision != revision:
					swapped.append(id)
	return swapped


## Refreshes if a build has changed the manifest. It is cheap enough to call on every frame.
func poll() -> void:
	if Time.get_ticks_msec() >= _next_poll_ms:
		_next_poll_ms = Time.get_ticks_msec() + _POLL_MS
		if _source.has_changed():
			refresh()


func _load(id: String, with_bundle: bool) -> ClipwrightCharacter:
	var character: ClipwrightCharacter = _loaded.get(id)
	if character and (character._bundle or not with_bundle):
		error = ""
		return character
	if _source.characters.is_empty() and error:
		return null
	error = ""
	if not character:
		character = ClipwrightCharacter.new(id)
	if not _update(character, with_bundle):
		return null
	_loaded[id] = character
	return character


## Brings a character up to the manifest, or leaves it as it was.
func _update(character: ClipwrightCharacter, with_bundle: bool) -> bool:
	var entry: Dictionary = _source.characters.get(character.id, {})
	var has_data: bool = entry and entry.data == character._entry.get("data", {})
	if has_data and (not with_bundle or (character._bundle and entry.bundle == character._entry.bundle)):
		_take_entry(character, entry)
		return true
	var files: Dictionary = _source.read_character(character.id, with_bundle)
	if files.is_empty():
		return _fail(_source.error)
	var reader: BundleReader = BundleReader.new(Glb.new(files.glb), files.data) if with_bundle else null
	if reader and reader.error:
		return _fail("%s %s" % [_source.path_of(files.entry.bundle), reader.error])
	_take_entry(character, files.entry)
	character._swap(files.data, reader.take_bundle() if reader else null)
	return true


func _take_entry(character: ClipwrightCharacter, entry: Dictionary) -> void:
	if entry.get("stale", false) and not character.stale:
		push_warning("Clipwright: the last build of %s failed, so this is an earlier one." % character.id)
	character._entry = entry
	character._source = _source


func _read_manifest() -> bool:
	return _source.read_manifest() or _fail(_source.error)


func _fail(reason: String) -> bool:
	error = reason
	push_error("Clipwright: " + reason)
	return false
