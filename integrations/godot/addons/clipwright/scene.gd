@tool
class_name ClipwrightScene
extends ClipwrightActor
## The root of an imported character. Its AnimationPlayer or its AnimationTree moves it, until its player plays a state.

const _Bundle = preload("loading/bundle.gd")

## The bundle is metadata, so that it stays if the root is given another script.
const _BUNDLE: StringName = &"_clipwright_bundle"

## The copies of one scene share a character.
static var _characters: Dictionary[int, WeakRef] = {}


func socket(socket_name: String) -> Node3D:
	return get_node(character._bundle.socket_paths[socket_name]) if _check("socket", socket_name) else null


## A script that extends this one may have its own `_ready` and `_process`, which would replace any that were here.
func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_TREE:
			if not character and has_meta(_BUNDLE):
				character = _character_of(get_meta(_BUNDLE))
				player = ClipwrightPlayer.new(character, default_state)
		NOTIFICATION_POST_ENTER_TREE:
			if character and not _scene:
				_adopt(self)
		NOTIFICATION_READY:
			set_process(not Engine.is_editor_hint())
			set_physics_process(not Engine.is_editor_hint())
			update(0.0)
			loaded.emit()
		NOTIFICATION_PROCESS:
			if callback == Callback.IDLE:
				update(get_process_delta_time())
		NOTIFICATION_PHYSICS_PROCESS:
			if callback == Callback.PHYSICS:
				update(get_physics_process_delta_time())


## The editor would save a pose as the user's own change.
func _show_pose(seconds: float) -> void:
	if Engine.is_editor_hint() or not _tree or (not player.state and _layers.is_empty()):
		return
	var controller: ClipwrightController = get_node_or_null("AnimationTree") as ClipwrightController
	if controller:
		controller.active = false
	super(seconds)


static func _character_of(bundle: _Bundle) -> ClipwrightCharacter:
	var key: int = bundle.get_instance_id()
	var shared: ClipwrightCharacter = _characters[key].get_ref() if _characters.has(key) else null
	if not shared or not is_same(shared.data, bundle.data):
		shared = ClipwrightCharacter.new(bundle.data.id)
		shared._swap(bundle.data, bundle)
		_characters[key] = weakref(shared)
	return shared
