@tool
extends RefCounted
## Moves a bundle's images into files beside it, which Godot compresses for each platform as it does any texture.

const Glb = preload("../loading/glb.gd")

const SUFFIXES: Dictionary[String, String] = {
	"image/png": "png",
	"image/jpeg": "jpg",
	"image/webp": "webp",
	"image/ktx2": "ktx2",
}
const VRAM_COMPRESSED: int = 2
const NORMAL_MAP: int = 1


## Changes the bundle's images to name those files. An image that is the same as before is not imported again.
static func extract(glb: Glb, bundle_path: String, importer: EditorImportPlugin) -> void:
	glb.path = bundle_path
	var taken: PackedStringArray = []
	for index: int in glb.json.get("images", []).size():
		var image: Dictionary = glb.json.images[index]
		var name: String = image.get("name", "").validate_filename().left(100).to_lower()
		while name in taken or not name:
			name += str(index)
		taken.append(name)
		var file: String = "%s_%s.%s" % [bundle_path.get_file().get_basename(), name, SUFFIXES[image.mimeType]]
		var path: String = bundle_path.get_base_dir().path_join(file)
		_write(path, glb.read_view(image.bufferView), _is_normal_map(glb.json, index), importer)
		glb.json.images[index] = {"uri": file.uri_encode()}


static func _write(path: String, bytes: PackedByteArray, is_normal_map: bool, importer: EditorImportPlugin) -> void:
	if ResourceLoader.exists(path) and FileAccess.get_file_as_bytes(path) == bytes:
		return
	FileAccess.open(path, FileAccess.WRITE).store_buffer(bytes)
	EditorInterface.get_resource_filesystem().update_file(path)
	# Godot loads KTX2 with no import.
	if path.get_extension() == "ktx2":
		return
	var options: Dictionary = {"compress/mode": VRAM_COMPRESSED, "mipmaps/generate": true, "detect_3d/compress_to": 0}
	if is_normal_map:
		options["compress/normal_map"] = NORMAL_MAP
	# After the first import, the settings are the user's.
	importer.append_import_external_resource(path, {} if FileAccess.file_exists(path + ".import") else options)


static func _is_normal_map(json: Dictionary, image: int) -> bool:
	for material: Dictionary in json.get("materials", []):
		if material.has("normalTexture"):
			var texture: Dictionary = json.textures[material.normalTexture.index]
			for holder: Dictionary in [texture] + texture.get("extensions", {}).values():
				if holder.get("source", -1.0) == image:
					return true
	return false
