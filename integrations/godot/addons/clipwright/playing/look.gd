@tool
extends Node
## Shows one copy of a model in its costume and palette. It has a property for each thing that clips change in its look.

const MaterialValues = preload("material_values.gd")

const DEFAULT: String = "default"
## Marks this node's own overrides, so that those of the user are left alone.
const OWN: StringName = &"_clipwright"

## By glTF node: its `path`, each of its `surfaces`' materials by palette, and perhaps its `costumes` and `shown`.
@export_storage var meshes: Dictionary[int, Dictionary] = {}
@export_storage var materials: Array[Material] = []
## By property: its `rest`, and its `mesh` or its `material` and `pointer`.
@export_storage var values: Dictionary[StringName, Dictionary] = {}

var _costume: String = DEFAULT
var _palette: String = DEFAULT
## The values that have been set.
var _now: Dictionary[StringName, Variant] = {}
## A material that clips change is copied, so that other copies of the model keep theirs.
var _copies: Dictionary[int, Material] = {}


func wear(costume: String, palette: String) -> void:
	_costume = costume
	_palette = palette
	for mesh: int in meshes:
		show_mesh(mesh)
		_paint_mesh(mesh, palette)


func show_mesh(index: int, at_rest: bool = false) -> void:
	var mesh: Dictionary = meshes[index]
	if mesh.has("costumes") or mesh.has("shown"):
		var costume: String = DEFAULT if at_rest else _costume
		var shown: float = 1.0 if not mesh.has("shown") else values[mesh.shown].rest if at_rest else _get(mesh.shown)
		(get_node(mesh.path) as Node3D).visible = costume in mesh.get("costumes", [costume]) and shown > 0.5


## The editor would save what this node did to the meshes as the user's own changes, which would outlast a rebuild.
func _notification(what: int) -> void:
	if what == NOTIFICATION_EDITOR_PRE_SAVE:
		for mesh: int in meshes:
			show_mesh(mesh, true)
			_paint_mesh(mesh, "")
	elif what == NOTIFICATION_EDITOR_POST_SAVE:
		wear(_costume, _palette)


func _get_property_list() -> Array[Dictionary]:
	var properties: Array[Dictionary] = []
	for property: StringName in values:
		properties.append({"name": property, "type": typeof(values[property].rest), "usage": PROPERTY_USAGE_EDITOR})
	return properties


func _get(property: StringName) -> Variant:
	return _now.get(property, values[property].rest) if values.has(property) else null


func _set(property: StringName, value: Variant) -> bool:
	if not values.has(property):
		return false
	if value == _get(property):
		return true
	_now[property] = value
	var changed: Dictionary = values[property]
	if changed.has("mesh"):
		show_mesh(changed.mesh)
		return true
	if not _copies.has(changed.material):
		_copies[changed.material] = materials[changed.material].duplicate()
		wear(_costume, _palette)
	MaterialValues.write(_copies[changed.material], changed.pointer, value)
	return true


## With no palette, it takes its overrides off.
func _paint_mesh(index: int, palette: String) -> void:
	var instance: MeshInstance3D = get_node(meshes[index].path)
	for surface: int in meshes[index].surfaces.size():
		var by_palette: Dictionary = meshes[index].surfaces[surface]
		var chosen: int = by_palette.get(palette, by_palette[DEFAULT])
		var override: Material = _copies.get(chosen, materials[chosen] if chosen != by_palette[DEFAULT] else null)
		var present: Material = instance.get_surface_override_material(surface)
		if not present or present.has_meta(OWN):
			if override:
				override.set_meta(OWN, true)
			instance.set_surface_override_material(surface, override if palette else null)
