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
const NEAREST: int = 9728
## The values of Godot's import options.
const LOSSLESS: int = 0
const VRAM_COMPRESSED: int = 2
const NORMAL_MAP: int = 1


## Changes the bundle's images to name those files. An image that is the same as before is not imported again.
static func extract(glb: Glb, bundle_path: String, importer: EditorImportPlugin) -> void:
	glb.path = bundle_path
	var taken: PackedStringArray = []
	for index: int in glb.json.get("images", []).size():
		var image: Dictionary = glb.json.images[index]
		var options: Dictionary = _options_for(glb.json, index)
		var name: String = image.get("name", "").validate_filename().left(100).to_lower()
		# A file keeps its first settings, so a colour must never come to be in one that was a normal map.
		if options.has("compress/normal_map"):
			name += ".normal"
		while name in taken or not name:
			name += str(index)
		taken.append(name)
		# Godot's own importer joins these with "_", and may have left a file whose name would differ only in case.
		var path: String = "%s.%s.%s" % [bundle_path.get_basename(), name, SUFFIXES.get(image.mimeType, "")]
		if SUFFIXES.has(image.mimeType):
			_write(path, glb.read_view(image.bufferView), options, importer)
			glb.json.images[index] = {"uri": path.get_file().uri_encode()}


static func _write(path: String, bytes: PackedByteArray, options: Dictionary, importer: EditorImportPlugin) -> void:
	if ResourceLoader.exists(path) and FileAccess.get_file_as_bytes(path) == bytes:
		return
	FileAccess.open(path, FileAccess.WRITE).store_buffer(bytes)
	EditorInterface.get_resource_filesystem().update_file(path)
	if path.get_extension() != "ktx2":
		# After the first import, the settings are the user's.
		importer.append_import_external_resource(path, {} if FileAccess.file_exists(path + ".import") else options)
	elif ResourceLoader.has_cached(path):
		# Godot loads KTX2 with no import, so nothing else would refresh it.
		ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_REPLACE)


static func _options_for(json: Dictionary, image: int) -> Dictionary:
	var options: Dictionary = {"compress/mode": VRAM_COMPRESSED, "mipmaps/generate": true, "detect_3d/compress_to": 0}
	for texture: Dictionary in json.get("textures", []):
		# Compression would shift the flat colours of pixel art and palettes.
		if _shows(texture, image) and texture.has("sampler"):
			if json.samplers[texture.sampler].get("magFilter", 0) == NEAREST:
				options["compress/mode"] = LOSSLESS
	for material: Dictionary in json.get("materials", []):
		if material.has("normalTexture") and _shows(json.textures[material.normalTexture.index], image):
			options["compress/normal_map"] = NORMAL_MAP
	return options


static func _shows(texture: Dictionary, image: int) -> bool:
	var holders: Array = [texture] + texture.get("extensions", {}).values()
	return holders.any(func(holder: Dictionary) -> bool: return holder.get("source", -1.0) == image)
