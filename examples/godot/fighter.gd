@tool
class_name Fighter
extends ClipwrightScene
## The imported brawler, with rules. Its timing, its boxes and their damage all come from its character.yaml.

const HITPAUSE_FRAMES: int = 5
const RUN_METRES_A_SECOND: float = 3.0
const SLOWING_METRES_A_SECOND: float = 8.0
const RING_METRES: float = 3.0

var damage: int = 0

## Along X.
var _speed: float = 0.0
## The groups of hitboxes that have hit since the state began.
var _spent: PackedStringArray = []


func _ready() -> void:
	set_physics_process(not Engine.is_editor_hint())
	player.state_entered.connect(_spent.clear.unbind(1))


func _physics_process(delta: float) -> void:
	position.x = clampf(position.x + _speed * delta, -RING_METRES, RING_METRES)
	_speed = move_toward(_speed, 0.0, SLOWING_METRES_A_SECOND * delta)


## -1 is to the left, and 0 stands still.
func run(direction: float) -> void:
	if not _is_free():
		return
	if direction:
		rotation.y = direction * PI / 2
		_speed = direction * RUN_METRES_A_SECOND
	if bool(direction) != (player.state == "Run"):
		player.play("Run" if direction else "Idle")


func attack(state: String) -> void:
	if _is_free() or player.can_cancel(state, "hit" if _spent else ""):
		player.play(state)


func _is_free() -> bool:
	return player.is_actionable(player.state in ["Idle", "Run"])


func _on_hitbox_touched(_id: RID, area: Area3D, _hurtbox_index: int, hitbox_index: int) -> void:
	var hitbox: ClipwrightBox = ($Hitboxes as ClipwrightBoxArea).box_of(hitbox_index)
	var victim: Fighter = area.get_parent()
	if not hitbox or victim == self:
		return
	var group: String = hitbox.group if hitbox.group else hitbox.name
	if group not in _spent:
		_spent.append(group)
		player.hitpause(HITPAUSE_FRAMES)
		victim._take_hit(hitbox.data, signf(victim.position.x - position.x))


func _take_hit(hit: Dictionary, direction: float) -> void:
	damage += hit.damage
	($Damage as Label3D).text = "%d%%" % damage
	_speed = direction * hit.speed * cos(deg_to_rad(hit.angle))
	player.hit(10 + hit.damage, "side", true, HITPAUSE_FRAMES)
