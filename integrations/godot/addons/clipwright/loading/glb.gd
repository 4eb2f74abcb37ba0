@tool
extends RefCounted
## A .glb in the standard profile.

const MAGIC: int = 0x46546c67
const JSON_CHUNK: int = 0x4e4f534a
const FILE_HEADER: int = 12
const CHUNK_HEADER: int = 8
const SHORT: int = 5122
const SHORT_UNIT: float = 32767.0
const WIDTHS: Dictionary[String, int] = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}

var json: Dictionary
## Set if the images have been moved to files beside this path. A published file has them inside it.
var path: String

## With its header.
var _binary_chunk: PackedByteArray
var _decoded: Dictionary[int, PackedFloat32Array] = {}


func _init(bytes: PackedByteArray) -> void:
	var json_end: int = FILE_HEADER + CHUNK_HEADER + bytes.decode_u32(FILE_HEADER)
	json = JSON.parse_string(bytes.slice(FILE_HEADER + CHUNK_HEADER, json_end).get_string_from_utf8())
	_binary_chunk = bytes.slice(json_end)


func is_compact() -> bool:
	return "EXT_meshopt_compression" in json.get("extensionsUsed", [])


## A bundle's animations, without those that only repeat a clip for older readers.
func clips() -> Array:
	return json.get("animations", []).filter(func(clip: Dictionary) -> bool: return not clip.has("extras"))


func read_view(index: int) -> PackedByteArray:
	var start: int = CHUNK_HEADER + json.bufferViews[index].get("byteOffset", 0)
	return _binary_chunk.slice(start, start + json.bufferViews[index].byteLength)


## An accessor of keys. Clipwright packs these tightly, as floats or as normalised shorts.
func read_keys(index: int) -> PackedFloat32Array:
	if not _decoded.has(index):
		var accessor: Dictionary = json.accessors[index]
		var view: Dictionary = json.bufferViews[accessor.bufferView]
		var start: int = CHUNK_HEADER + view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
		var count: int = accessor.count * WIDTHS[accessor.type]
		var values: PackedFloat32Array = []
		if accessor.componentType == SHORT:
			for at: int in count:
				values.append(_binary_chunk.decode_s16(start + at * 2) / SHORT_UNIT)
		else:
			values = _binary_chunk.slice(start, start + count * 4).to_float32_array()
		_decoded[index] = values
	return _decoded[index]


## The file as `json` now has it, with no clips, which Godot would resample.
func model_bytes() -> PackedByteArray:
	var model: Dictionary = json.duplicate()
	model.erase("animations")
	var text: PackedByteArray = JSON.stringify(model, "", false, true).to_utf8_buffer()
	text.append_array(" ".repeat(posmod(-text.size(), 4)).to_utf8_buffer())
	var length: int = FILE_HEADER + CHUNK_HEADER + text.size() + _binary_chunk.size()
	return PackedInt32Array([MAGIC, 2, length, text.size(), JSON_CHUNK]).to_byte_array() + text + _binary_chunk
