@tool
extends RefCounted
## Makes the node that shows and hides a model's meshes and changes their materials, and the channels that drive it.

const Channel = preload("channel.gd")
const Glb = preload("glb.gd")
const Look = preload("../playing/look.gd")
const MaterialValues = preload("../playing/material_values.gd")
const SceneReader = preload("scene_reader.gd")

const VARIANTS: String = "KHR_materials_variants"

var node: Look = Look.new()
## The animated values that Godot's materials do not have.
var losses: PackedStringArray

var _glb: Glb
var _scene: SceneReader
## By material, the first glTF node that shows it.
var _wearers: Dictionary[int, int] = {}


func _init(glb: Glb, scene: SceneReader) -> void:
	_glb = glb
	_scene = scene
	node.materials = scene.materials
	for index: int in scene.materials.size():
		MaterialValues.correct(scene.materials[index], glb.json.materials[index])
	for index: int in glb.json.nodes.size():
		if glb.json.nodes[index].has("mesh"):
			node.meshes[index] = _describe_mesh(index)


## Whether a glTF channel changes a material, or hides a mesh.
func has_channel(target: Dictionary) -> bool:
	return not target.has("node") or (target.path != "weights" and _extras_of(target.node).has("hides"))


## One channel, or none. Of the many that hide a mesh, one is enough, since Godot can really hide it.
func channels_for(target: Dictionary) -> Array[Channel]:
	var channel: Channel = Channel.new()
	channel.target = Channel.target_of(target)
	channel.type = Animation.TYPE_VALUE
	var property: String = _visibility(channel, target) if target.has("node") else _material_value(channel)
	if not property:
		return []
	channel.path = NodePath("%s:%s" % [node.name, property])
	channel.origin = channel.rest
	return [channel]


func _visibility(channel: Channel, target: Dictionary) -> String:
	channel.node = _extras_of(target.node).hides
	var mesh: Dictionary = node.meshes[channel.node]
	if target.path != "scale" or mesh.has("shown"):
		return ""
	channel.rest = 0.0 if int(target.node) in _scene.shrunk else 1.0
	channel.width = 3
	channel.is_visibility = true
	channel.is_switch = true
	mesh.shown = _add_value(_glb.json.nodes[channel.node].name, "shown", {"mesh": channel.node, "rest": channel.rest})
	node.show_mesh(channel.node)
	return mesh.shown


func _material_value(channel: Channel) -> String:
	var parts: PackedStringArray = channel.target.split("/", true, 3)
	var material: int = parts[2].to_int()
	if parts[1] != "materials" or not _wearers.has(material):
		return ""
	var json: Dictionary = _glb.json.materials[material]
	var pointer: String = parts[3]
	if not MaterialValues.can_show(json, pointer):
		losses.append("the animated %s of the material %s" % [MaterialValues.name_of(pointer), json.get("name", "")])
		return ""
	channel.node = _wearers[material]
	channel.rest = MaterialValues.read(json, pointer)
	channel.width = {TYPE_VECTOR2: 2, TYPE_VECTOR3: 3, TYPE_VECTOR4: 4}.get(typeof(channel.rest), 1)
	channel.is_switch = MaterialValues.is_placement(pointer) and _only_jumps(channel.target)
	var value: Dictionary = {"material": material, "pointer": pointer, "rest": channel.rest}
	return _add_value(json.get("name", "material"), MaterialValues.name_of(pointer), value)


## As a texture does between the cells of an atlas.
func _only_jumps(target: String) -> bool:
	for clip: Dictionary in _glb.clips():
		for json: Dictionary in clip.channels:
			var sampler: Dictionary = clip.samplers[json.sampler]
			var slides: bool = sampler.get("interpolation") != "STEP" and _glb.json.accessors[sampler.input].count > 1
			if slides and Channel.target_of(json.target) == target:
				return false
	return true


func _add_value(holder: String, name: String, value: Dictionary) -> String:
	var property: String = "%s/%s" % [holder.validate_node_name(), name]
	while node.values.has(property):
		property += "_"
	node.values[property] = value
	return property


func _describe_mesh(index: int) -> Dictionary:
	var palettes: Array = _glb.json.get("extensions", {}).get(VARIANTS, {}).get("variants", [])
	var surfaces: Array[Dictionary] = []
	for primitive: Dictionary in _glb.json.meshes[_glb.json.nodes[index].mesh].primitives:
		var by_palette: Dictionary = {Look.DEFAULT: int(primitive.get("material", -1))}
		for mapping: Dictionary in primitive.get("extensions", {}).get(VARIANTS, {}).get("mappings", []):
			# Godot turns this on only for a material that a mesh has by default.
			var stand_in: BaseMaterial3D = node.materials[mapping.material]
			if "COLOR_0" in primitive.attributes:
				stand_in.vertex_color_use_as_albedo = true
			for variant: int in mapping.variants:
				by_palette[palettes[variant].name] = int(mapping.material)
		for material: int in by_palette.values():
			_wearers.get_or_add(material, index)
		surfaces.append(by_palette)
	var mesh: Dictionary = {"path": NodePath("../%s" % _scene.paths[index]), "surfaces": surfaces}
	var costumes: Array = _extras_of(index).get("costumes", [])
	# A rigid mesh that clips hide is on a child of the node that names its costumes.
	if _extras_of(index).get("hides") == float(index):
		costumes = _extras_of(_parent_of(index)).get("costumes", [])
	if costumes:
		mesh.costumes = costumes
		(_scene.root.get_node(_scene.paths[index]) as Node3D).visible = Look.DEFAULT in costumes
	return mesh


func _extras_of(index: int) -> Dictionary:
	return _glb.json.nodes[index].get("extras", {})


func _parent_of(index: int) -> int:
	return _glb.json.nodes.find_custom(func(json: Dictionary) -> bool: return float(index) in json.get("children", []))
