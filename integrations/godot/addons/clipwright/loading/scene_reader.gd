@tool
extends RefCounted
## Has Godot make a .glb's scene, and finds what became of each node, whatever Godot has named it.

const Glb = preload("glb.gd")
const ImageReader = preload("image_reader.gd")

## Godot keeps a node's extras as metadata, on a bone as on an object.
const INDEX: String = "clipwright_node"

## Null if Godot could not read the file. It is the caller's to free.
var root: Node3D
## By glTF node: its path from the root. A bone's is its skeleton's, with the bone as a subname.
var paths: Dictionary[int, NodePath] = {}
## By their index in the file.
var materials: Array[Material]
## The nodes that the file shrinks at rest to hide a mesh.
var shrunk: PackedInt32Array

var _json: Dictionary


func _init(glb: Glb) -> void:
	_json = glb.json
	for index: int in _json.nodes.size():
		_json.nodes[index].get_or_add("extras", {})[INDEX] = index
		_unhide(index)
	for mesh: Dictionary in _json.get("meshes", []):
		# A colon would split a track's path.
		var names: Array = mesh.get("extras", {}).get("targetNames", [])
		names.assign(names.map(func(name: String) -> String: return name.replace(":", "_")))
	root = _generate(glb.model_bytes(), glb.path)
	if root:
		for node: Node in root.find_children("*", "Node3D", true, false):
			_find_nodes_in(node)


## A node's default "translation", "rotation" or "scale".
func rest(index: int, property: String) -> Variant:
	var node: Dictionary = _json.nodes[index]
	if property == "rotation":
		var turn: Array = node.get(property, [0, 0, 0, 1])
		return Quaternion(turn[0], turn[1], turn[2], turn[3]).normalized()
	var vector: Array = node.get(property, [1, 1, 1] if property == "scale" else [0, 0, 0])
	return Vector3(vector[0], vector[1], vector[2])


func rest_weights(index: int) -> Array:
	var node: Dictionary = _json.nodes[index]
	return _json.meshes[node.mesh].get("weights", []) if node.has("mesh") else []


func masking_node(index: int, morph: int) -> int:
	var nodes: Array = _json.meshes[_json.nodes[index].mesh].get("extras", {}).get("targetNodes", [])
	return nodes[morph] if nodes else index


## Undoes how the file hides a mesh from plain loaders, by shrinking it. The model's Look node hides it instead.
func _unhide(index: int) -> void:
	var node: Dictionary = _json.nodes[index]
	if node.extras.has("hides") and node.has("scale"):
		shrunk.append(index)
	if node.extras.has("hides") or node.extras.has("costumes"):
		for field: String in ["translation", "scale", "extensions"]:
			node.erase(field)
	if node.extras.has("wornSkin"):
		node.skin = node.extras.wornSkin


func _generate(bytes: PackedByteArray, path: String) -> Node3D:
	var document: GLTFDocument = GLTFDocument.new()
	var state: GLTFState = GLTFState.new()
	# Left to itself, the editor writes textures into the project, and makes meshes that only its importer can use.
	if not path:
		state.handle_binary_image_mode = GLTFState.HANDLE_BINARY_IMAGE_MODE_EMBED_AS_UNCOMPRESSED
	var converter: GLTFDocumentExtension = GLTFDocumentExtensionConvertImporterMesh.new()
	var image_reader: ImageReader = ImageReader.new()
	GLTFDocument.register_gltf_document_extension(converter)
	GLTFDocument.register_gltf_document_extension(image_reader, true)
	var is_read: bool = document.append_from_buffer(bytes, path, state) == OK
	var scene: Node3D = document.generate_scene(state) if is_read else null
	materials = state.get_materials()
	GLTFDocument.unregister_gltf_document_extension(image_reader)
	GLTFDocument.unregister_gltf_document_extension(converter)
	return scene


## It also sets rest poses again: Godot takes them through a matrix, which moves a negative scale to other axes.
func _find_nodes_in(node: Node3D) -> void:
	if node is Skeleton3D:
		var skeleton: Skeleton3D = node
		for bone: int in skeleton.get_bone_count():
			var joint: int = skeleton.get_bone_meta(bone, "extras")[INDEX]
			paths[joint] = NodePath("%s:%s" % [root.get_path_to(skeleton), skeleton.get_bone_name(bone)])
			# The editor does this after an import, and would save a pose that then differs as the user's own.
			skeleton.reset_bone_pose(bone)
			if not skeleton.get_bone_pose_scale(bone).is_equal_approx(rest(joint, "scale")):
				skeleton.set_bone_pose_rotation(bone, rest(joint, "rotation"))
				skeleton.set_bone_pose_scale(bone, rest(joint, "scale"))
		return
	var index: int = node.get_meta("extras", {}).get(INDEX, -1)
	if index < 0 or node is BoneAttachment3D:
		return
	if not paths.has(index):
		paths[index] = root.get_path_to(node)
		node.quaternion = rest(index, "rotation")
		node.scale = rest(index, "scale")
	if node is MeshInstance3D:
		var weights: Array = rest_weights(index)
		for morph: int in weights.size():
			(node as MeshInstance3D).set_blend_shape_value(morph, weights[morph])
