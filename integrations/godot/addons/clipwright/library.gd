@tool
class_name ClipwrightLibrary
extends RefCounted
## The characters of one manifest. Each is loaded once, and shared.

const Bundle = preload("loading/bundle.gd")
const Names = preload("loading/names.gd")
const Source = preload("loading/source.gd")

const DEFAULT_MANIFEST: String = "res://out/manifest.json"
## A build replaces a character's files one by one, and its manifest last.
const _RETRY_PAUSES_MS: Array[int] = [25, 100, 400]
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
func _update(character: ClipwrightCharacter, with_bundle: bool, tries: int = 0) -> bool:
	if not _source.characters.has(character.id):
		return _fail(Names.unknown(_source.manifest_path, "character", character.id, _source.characters.keys()))
	var entry: Dictionary = _source.characters[character.id]
	if with_bundle and entry.has("packs"):
		return _fail("%s has packs, which this add-on cannot load. Build it without them." % character.id)
	var needs_glb: bool = with_bundle and (not character._bundle or entry.bundle != character._entry.bundle)
	if needs_glb or entry.data != character._entry.get("data", {}):
		var text: PackedByteArray = _source.read_checked(entry.data)
		var glb: PackedByteArray = _source.read_checked(entry.bundle) if with_bundle else PackedByteArray()
		if text.is_empty() or (with_bundle and glb.is_empty()):
			if tries == _RETRY_PAUSES_MS.size():
				return _fail(_source.error)
			OS.delay_msec(_RETRY_PAUSES_MS[tries])
			return _read_manifest() and _update(character, with_bundle, tries + 1)
		var data: Dictionary = _source.parse_versioned(text, _source.path_of(entry.data))
		if data.is_empty():
			return _fail(_source.error)
		var bundle: Bundle = Bundle.new(glb, data) if with_bundle else null
		if bundle and bundle.error:
			return _fail("%s %s" % [_source.path_of(entry.bundle), bundle.error])
		_take_entry(character, entry)
		character._swap(data, bundle)
	else:
		_take_entry(character, entry)
	return true


func _take_entry(character: ClipwrightCharacter, entry: Dictionary) -> void:
	if entry.get("stale", false) and not character.stale:
		push_warning("Clipwright: the last build of %s failed, so this is an earlier one." % character.id)
	character._entry = entry


func _read_manifest() -> bool:
	return _source.read_manifest() or _fail(_source.error)


func _fail(reason: String) -> bool:
	error = reason
	push_error("Clipwright: " + reason)
	return false
