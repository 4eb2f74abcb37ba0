class_name ClipwrightBoxArea
extends Area3D
## Keeps a capsule on each hitbox or hurtbox of its parent, which is a [ClipwrightActor] whose player plays a state.

enum Role { HURTBOXES, HITBOXES }

@export var role: Role = Role.HURTBOXES

var _boxes: Array[ClipwrightBox] = []
var _shapes: Array[CollisionShape3D] = []


## The box of one of this area's shapes, by the index that a signal such as [signal Area3D.area_shape_entered] gives.
## Null if that shape is off.
func box_of(shape_index: int) -> ClipwrightBox:
	var at: int = _shapes.find(shape_owner_get_owner(shape_find_owner(shape_index)))
	return _boxes[at] if at >= 0 and at < _boxes.size() else null


func _notification(what: int) -> void:
	if what == NOTIFICATION_READY:
		set_physics_process(get_parent() is ClipwrightActor)
		if not is_physics_processing():
			push_error("Clipwright: %s must be a child of a character, to follow its boxes." % name)
	elif what == NOTIFICATION_PHYSICS_PROCESS:
		_follow((get_parent() as ClipwrightActor).player)


func _follow(player: ClipwrightPlayer) -> void:
	if player:
		_boxes = player.hitboxes() if role == Role.HITBOXES else player.hurtboxes()
	else:
		_boxes = []
	while _shapes.size() < _boxes.size():
		_shapes.append(CollisionShape3D.new())
		_shapes[-1].shape = CapsuleShape3D.new()
		add_child(_shapes[-1])
	for index: int in _shapes.size():
		_shapes[index].disabled = index >= _boxes.size()
		if index < _boxes.size():
			_fit(_shapes[index], _boxes[index])


func _fit(shape: CollisionShape3D, box: ClipwrightBox) -> void:
	var along: Vector3 = box.to - box.from
	var capsule: CapsuleShape3D = shape.shape
	capsule.radius = box.radius
	capsule.height = along.length() + 2 * box.radius
	var turn: Quaternion = Quaternion.IDENTITY if along.is_zero_approx() else Quaternion(Vector3.UP, along.normalized())
	shape.transform = transform.affine_inverse() * Transform3D(Basis(turn), box.from + along / 2)
