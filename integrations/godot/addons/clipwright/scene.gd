@tool
class_name ClipwrightScene
extends ClipwrightActor
## The root of an imported character. Its AnimationPlayer or its AnimationTree moves it while its player has no state.

const _Bundle = preload("loading/bundle.gd")

## The bundle is metadata, so that it stays if the root is given another script.
const _BUNDLE: StringName = &"_clipwright_bundle"
const _MIXERS: Array[NodePath] = [^"AnimationPlayer", ^"AnimationTree"]

## The copies of one scene share a character.
static var _characters: Dictionary[int, WeakRef] = {}

## The mixers that are turned off for as long as the player poses the model.
var _silenced: Array[AnimationMixer] = []


func socket(socket_name: String) -> Node3D:
	return get_node(character._bundle.socket_paths[socket_name]) if _check("socket", socket_name) else null


## A script that extends this one may have its own `_ready` and `_process`, which would replace any that were here.
func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_TREE:
			if not character and has_meta(_BUNDLE):
				character = _character_of(get_meta(_BUNDLE))
				player = ClipwrightPlayer.new(character, default_state)
				set_process(true)
				set_physics_process(true)
		NOTIFICATION_POST_ENTER_TREE:
			if character and not _scene:
				_adopt(self)
		NOTIFICATION_READY:
			update(0.0)
			loaded.emit()
		NOTIFICATION_PROCESS:
			if callback == Callback.IDLE and not Engine.is_editor_hint():
				update(get_process_delta_time())
		NOTIFICATION_PHYSICS_PROCESS:
			if callback == Callback.PHYSICS and not Engine.is_editor_hint():
				update(get_physics_process_delta_time())


## The editor would save a pose as the user's own change.
func _show_pose(seconds: float) -> void:
	if Engine.is_editor_hint() or not _tree:
		return
	if not player.state and _layers.is_empty():
		while _silenced:
			_silenced.pop_back().active = true
		return
	for path: NodePath in _MIXERS:
		var mixer: AnimationMixer = get_node_or_null(path) as AnimationMixer
		if mixer and mixer.active:
			mixer.active = false
			_silenced.append(mixer)
	super(seconds)


static func _character_of(bundle: _Bundle) -> ClipwrightCharacter:
	var key: int = bundle.get_instance_id()
	var shared: ClipwrightCharacter = _characters[key].get_ref() if _characters.has(key) else null
	if not shared or not is_same(shared.data, bundle.data):
		shared = ClipwrightCharacter.new(bundle.data.id)
		shared._swap(bundle.data, bundle)
		_characters[key] = weakref(shared)
	return shared
