@tool
extends Resource
## One thing that clips change, which is a track in every clip: a node's position, rotation or scale, a morph's weight,
## a value of a material, or whether a mesh is shown.

## Names the glTF channel that has its keys. See `target_of`.
@export_storage var target: String
## The node whose weight it takes in a mask. For a corrective of an exact skin, that is the top of its limb.
@export_storage var node: int
@export_storage var path: NodePath
@export_storage var type: Animation.TrackType
@export_storage var rest: Variant
## What an AnimationTree measures this track's keys from.
@export_storage var origin: Variant
## How many numbers a key of the glTF channel has, and which of them is this channel's first.
@export_storage var width: int = 1
@export_storage var offset: int = 0
## Its keys are those of a scale that hides a mesh, which an additive clip leaves alone.
@export_storage var is_visibility: bool = false
## Nothing lies between two of its values, so a blend takes that of the stronger pose.
@export_storage var is_switch: bool = false


static func target_of(json: Dictionary) -> String:
	return "%d/%s" % [json.node, json.path] if json.has("node") else json.extensions.KHR_animation_pointer.pointer


func key_in(values: PackedFloat32Array, key: int) -> Variant:
	var at: int = key * width + offset
	match typeof(rest):
		TYPE_VECTOR2:
			return Vector2(values[at], values[at + 1])
		TYPE_VECTOR3:
			return Vector3(values[at], values[at + 1], values[at + 2])
		TYPE_VECTOR4:
			return Vector4(values[at], values[at + 1], values[at + 2], values[at + 3])
		TYPE_QUATERNION:
			return Quaternion(values[at], values[at + 1], values[at + 2], values[at + 3]).normalized()
	return roundf(values[at]) if is_visibility else values[at]


## The key that makes an AnimationTree add one of an additive clip's differences.
func additive_key(difference: Variant) -> Variant:
	match type:
		Animation.TYPE_ROTATION_3D:
			return origin * difference
		Animation.TYPE_SCALE_3D:
			return origin + difference - Vector3.ONE
	return origin if is_visibility else origin + difference


## `below`, with a share of an additive key applied.
func add(below: Variant, key: Variant, share: float) -> Variant:
	match type:
		Animation.TYPE_ROTATION_3D:
			return (below * Quaternion.IDENTITY.slerp(origin.inverse() * key, share)).normalized()
		Animation.TYPE_SCALE_3D:
			return below * (Vector3.ONE + (key - origin) * share)
	return below + (key - origin) * _taken(share)


## `below`, moved a share of the way to a key.
func blend(below: Variant, key: Variant, share: float) -> Variant:
	if type == Animation.TYPE_ROTATION_3D:
		return below.slerp(key, share).normalized()
	return below + (key - below) * _taken(share)


## The key that an AnimationTree must add to `below` to come to `wanted`.
func key_between(below: Variant, wanted: Variant) -> Variant:
	if type == Animation.TYPE_ROTATION_3D:
		return (origin * below.inverse() * wanted).normalized()
	return origin + wanted - below


func _taken(share: float) -> float:
	return roundf(share) if is_switch else share
