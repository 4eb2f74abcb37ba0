@tool
extends GLTFDocumentExtension
## Gives textures their mipmaps, without which they shimmer at a distance. Godot makes them only in the editor's import.


## An image that is left empty goes to Godot's own readers.
func _parse_image_data(_state: GLTFState, bytes: PackedByteArray, mime_type: String, image: Image) -> Error:
	match mime_type:
		"image/png":
			image.load_png_from_buffer(bytes)
		"image/jpeg":
			image.load_jpg_from_buffer(bytes)
		"image/webp":
			image.load_webp_from_buffer(bytes)
	return OK if image.is_empty() else image.generate_mipmaps()
