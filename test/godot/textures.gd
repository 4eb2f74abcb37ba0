extends "job.gd"
## The width and the number of mipmaps of each colour texture of the character `id`, by its mesh's name.


func answer(job: Dictionary) -> Dictionary:
	var textures: Dictionary = {}
	for mesh: MeshInstance3D in add_model(job.id).find_children("*", "MeshInstance3D", true, false):
		var image: Image = mesh.get_active_material(0).albedo_texture.get_image()
		textures[mesh.name] = [image.get_width(), image.get_mipmap_count()]
	return textures
