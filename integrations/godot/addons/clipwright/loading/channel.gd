@tool
extends RefCounted
## One thing that clips move: a node's position, rotation or scale, or one morph's weight. It is a track in every clip.

## The node whose weight it takes in a mask. For a corrective of an exact skin, that is the top of its limb.
var node: int
var path: NodePath
var type: Animation.TrackType
var rest: Variant
## What an AnimationTree measures this track's keys from.
var origin: Variant
## Its place among its mesh's morphs.
var morph: int = 0
var morph_count: int = 1


func key_in(values: PackedFloat32Array, key: int) -> Variant:
	match type:
		Animation.TYPE_BLEND_SHAPE:
			return values[key * morph_count + morph]
		Animation.TYPE_ROTATION_3D:
			return Quaternion(values[key * 4], values[key * 4 + 1], values[key * 4 + 2], values[key * 4 + 3]).normalized()
	return Vector3(values[key * 3], values[key * 3 + 1], values[key * 3 + 2])


## The key that makes an AnimationTree add one of an additive clip's differences.
func additive_key(difference: Variant) -> Variant:
	match type:
		Animation.TYPE_ROTATION_3D:
			return origin * difference
		Animation.TYPE_SCALE_3D:
			return origin + difference - Vector3.ONE
	return origin + difference


## `below`, with a share of an additive key applied.
func add(below: Variant, key: Variant, share: float) -> Variant:
	match type:
		Animation.TYPE_ROTATION_3D:
			return (below * Quaternion.IDENTITY.slerp(origin.inverse() * key, share)).normalized()
		Animation.TYPE_SCALE_3D:
			return below * (Vector3.ONE + (key - origin) * share)
	return below + (key - origin) * share


## `below`, moved a share of the way to a key.
func blend(below: Variant, key: Variant, share: float) -> Variant:
	if type == Animation.TYPE_ROTATION_3D:
		return below.slerp(key, share).normalized()
	return below + (key - below) * share


## The key that an AnimationTree must add to `below` to come to `wanted`.
func key_between(below: Variant, wanted: Variant) -> Variant:
	if type == Animation.TYPE_ROTATION_3D:
		return (origin * below.inverse() * wanted).normalized()
	return origin + wanted - below
