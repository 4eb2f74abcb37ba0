extends RefCounted
## Places a motion's blend spaces by the parameters, and mixes the lengths of their clips as Godot mixes their poses.


## Returns the motion's length in seconds. A `choice` goes by `choices`, and any other blend by `values`.
static func place(
	tree: AnimationTree, motion: Dictionary, values: PackedFloat64Array, choices: PackedFloat64Array
) -> float:
	if not motion.has("motions"):
		return motion.seconds
	var lengths: PackedFloat64Array = []
	for child: Dictionary in motion.motions:
		lengths.append(place(tree, child, values, choices))
	if motion.by.size() == 2:
		var point: Vector2 = Vector2(values[motion.by[0]], values[motion.by[1]])
		tree.set(motion.path, point)
		return _mix_on_plane(motion, point, lengths)
	var is_choice: bool = motion.blend == "choice"
	var at: float = clampf((choices if is_choice else values)[motion.by[0]], motion.points[0], motion.points[-1])
	var below: int = motion.points.bsearch(at, false) - 1
	if is_choice or below == lengths.size() - 1:
		tree.set(motion.path, motion.points[below])
		return lengths[below]
	tree.set(motion.path, at)
	return remap(at, motion.points[below], motion.points[below + 1], lengths[below], lengths[below + 1])


## Outside the triangles, Godot takes the nearest point on their edges.
static func _mix_on_plane(motion: Dictionary, point: Vector2, lengths: PackedFloat64Array) -> float:
	var distances: Array = motion.points.map(point.distance_to)
	var least: float = distances.min()
	var length: float = lengths[distances.find(least)]
	for first: int in range(0, motion.triangles.size(), 3):
		var corners: PackedInt32Array = motion.triangles.slice(first, first + 3)
		var a: Vector2 = motion.points[corners[0]]
		var triangle: Transform2D = Transform2D(motion.points[corners[1]] - a, motion.points[corners[2]] - a, a)
		var shares: Vector2 = triangle.affine_inverse() * point
		if shares.x >= 0 and shares.y >= 0 and shares.x + shares.y <= 1:
			var at_corners: Vector3 = Vector3(lengths[corners[0]], lengths[corners[1]], lengths[corners[2]])
			return at_corners.dot(Vector3(1 - shares.x - shares.y, shares.x, shares.y))
		for edge: int in 3:
			var start: Vector2 = motion.points[corners[edge]]
			var end: Vector2 = motion.points[corners[(edge + 1) % 3]]
			var nearest: Vector2 = Geometry2D.get_closest_point_to_segment(point, start, end)
			if point.distance_to(nearest) < least:
				least = point.distance_to(nearest)
				var along: float = start.distance_to(nearest) / start.distance_to(end)
				length = lerpf(lengths[corners[edge]], lengths[corners[(edge + 1) % 3]], along)
	return length
