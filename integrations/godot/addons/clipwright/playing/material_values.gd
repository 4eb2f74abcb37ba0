@tool
extends RefCounted
## The values of a glTF material, by their pointers within it, and what each is in one of Godot's materials.
## Clips hold glTF's own numbers, whose colours are linear, so that keys and blends give what Blender shows.

const PLACEMENT: String = "/extensions/KHR_texture_transform/"
const NUMBERS: Dictionary[String, StringName] = {
	"metallicFactor": &"metallic",
	"roughnessFactor": &"roughness",
	"emissiveStrength": &"emission_energy_multiplier",
	"alphaCutoff": &"alpha_scissor_threshold",
	"normalScale": &"normal_scale",
	"clearcoatFactor": &"clearcoat",
	"clearcoatRoughnessFactor": &"clearcoat_roughness",
}
## glTF's defaults, for each value that Godot has.
const DEFAULTS: Dictionary[String, Variant] = {
	"baseColorFactor": Vector4.ONE,
	"emissiveFactor": Vector3.ZERO,
	"textureOffset": Vector2.ZERO,
	"textureScale": Vector2.ONE,
	"metallicFactor": 1.0,
	"roughnessFactor": 1.0,
	"emissiveStrength": 1.0,
	"alphaCutoff": 0.5,
	"normalScale": 1.0,
	"clearcoatFactor": 0.0,
	"clearcoatRoughnessFactor": 0.0,
}
## Godot places all of a material's textures alike, so the first of these that it has decides.
const TEXTURES: Array[String] = [
	"pbrMetallicRoughness/baseColorTexture",
	"emissiveTexture",
	"normalTexture",
	"pbrMetallicRoughness/metallicRoughnessTexture",
]


static func is_placement(pointer: String) -> bool:
	return PLACEMENT in pointer


static func name_of(pointer: String) -> String:
	if is_placement(pointer):
		return "texture" + pointer.get_file().capitalize()
	return "normalScale" if pointer == "normalTexture/scale" else pointer.get_file()


static func can_show(json: Dictionary, pointer: String) -> bool:
	return DEFAULTS.has(name_of(pointer)) and (not is_placement(pointer) or pointer.begins_with(_placed_texture(json)))


static func read(json: Dictionary, pointer: String) -> Variant:
	var value: Variant = _member(json, pointer)
	if value is not Array:
		return DEFAULTS[name_of(pointer)] if value == null else value
	if value.size() == 2:
		return Vector2(value[0], value[1])
	if value.size() == 3:
		return Vector3(value[0], value[1], value[2])
	return Vector4(value[0], value[1], value[2], value[3])


static func write(material: BaseMaterial3D, pointer: String, value: Variant) -> void:
	match name_of(pointer):
		"baseColorFactor":
			material.albedo_color = Color(value.x, value.y, value.z, value.w).linear_to_srgb()
		"emissiveFactor":
			material.emission_enabled = true
			material.emission = Color(value.x, value.y, value.z).linear_to_srgb()
		"textureOffset":
			material.uv1_offset = Vector3(value.x, value.y, 0.0)
		"textureScale":
			material.uv1_scale = Vector3(value.x, value.y, 1.0)
		var name:
			material.clearcoat_enabled = material.clearcoat_enabled or name == "clearcoatFactor"
			material.set(NUMBERS[name], value)


## Sets what Godot's reader passes over: the factor of an emissive texture, and the placement of any but a base colour.
static func correct(material: BaseMaterial3D, json: Dictionary) -> void:
	var pointers: Array[String] = []
	if json.has("emissiveTexture"):
		material.emission_operator = BaseMaterial3D.EMISSION_OP_MULTIPLY
		pointers.append("emissiveFactor")
	if _placed_texture(json):
		for part: String in ["offset", "scale"]:
			pointers.append(_placed_texture(json) + PLACEMENT + part)
	for pointer: String in pointers:
		write(material, pointer, read(json, pointer))


static func _placed_texture(json: Dictionary) -> String:
	for texture: String in TEXTURES:
		if _member(json, texture) != null:
			return texture
	return ""


static func _member(json: Dictionary, pointer: String) -> Variant:
	var member: Variant = json
	for name: String in pointer.split("/"):
		member = member.get(name) if member is Dictionary else null
	return member
