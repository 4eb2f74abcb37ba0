@tool
class_name ClipwrightBox
extends RefCounted
## A hitbox or a hurtbox: a capsule in the character's space. It is a sphere if [member from] and [member to] are equal.

## A sweep goes on by at least this far at a time, so it can miss only a graze of less than half as much.
const _LEAST_STEP_METRES: float = 0.001

var name: String
var from: Vector3
var to: Vector3
var radius: float
## The game's own data, or null.
var data: Variant
## The hitboxes of one group hit once between them. Empty if it is in none.
var group: String
## Where it was on the frame before. If it was off then, these are the same as [member from] and [member to].
var last_from: Vector3
var last_to: Vector3


## The first hitbox that touches a hurtbox, or null. [param spent] lists the groups that have hit this victim since the
## state began, and the names of such hitboxes that have no group.
static func find_hit(
	hitboxes: Array[ClipwrightBox],
	attacker: Transform3D,
	hurtboxes: Array[ClipwrightBox],
	victim: Transform3D,
	spent: PackedStringArray = [],
	moved: Vector3 = Vector3.ZERO,
) -> ClipwrightBox:
	for hitbox: ClipwrightBox in hitboxes:
		if (hitbox.group if hitbox.group else hitbox.name) not in spent:
			for hurtbox: ClipwrightBox in hurtboxes:
				if hitbox.overlaps(attacker, hurtbox, victim, moved):
					return hitbox
	return null


## Whether this box, swept from where it was on the frame before, touches the other as that one is now. The transforms
## place the two characters, and [param moved] is how far the attacker has gone since the frame before.
func overlaps(attacker: Transform3D, other: ClipwrightBox, victim: Transform3D, moved: Vector3 = Vector3.ZERO) -> bool:
	var start: Vector3 = attacker * from
	var end: Vector3 = attacker * to
	var start_back: Vector3 = attacker * last_from - moved - start
	var end_back: Vector3 = attacker * last_to - moved - end
	var travel: float = maxf(start_back.length(), end_back.length())
	var reach: float = radius * attacker.basis.x.length() + other.radius * victim.basis.x.length()
	var share: float = 0.0
	var clear: float = _gap(start, end, victim * other.from, victim * other.to) - reach
	# No point of the box moves faster than its ends, so it is safe to go back along the sweep by the gap that is left.
	while clear > 0 and clear <= travel * (1 - share):
		share = minf(1.0, share + maxf(clear, _LEAST_STEP_METRES) / travel)
		clear = _gap(start + start_back * share, end + end_back * share, victim * other.from, victim * other.to) - reach
	return clear <= 0


func _gap(start: Vector3, end: Vector3, other_start: Vector3, other_end: Vector3) -> float:
	var nearest: PackedVector3Array = Geometry3D.get_closest_points_between_segments(start, end, other_start, other_end)
	return nearest[0].distance_to(nearest[1])
