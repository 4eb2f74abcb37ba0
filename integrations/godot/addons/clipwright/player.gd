@tool
class_name ClipwrightPlayer
extends RefCounted
## Plays one character's states. Time passes in whole frames, so any step size gives the same signals.
## Whatever is connected to a signal may call [method play].

signal state_entered(state: String)
signal window_entered(window: Dictionary)
## Follows each entry exactly once.
signal window_exited(window: Dictionary, interrupted: bool)
## [param argument] is empty if the event has none.
signal event_reached(event: String, argument: String)
## The state has no clip yet, so the last pose is held.
signal clip_missing(state: String)

const Clip = preload("playing/clip.gd")
const Playback = preload("playing/playback.gd")
const State = preload("playing/state.gd")

var character: ClipwrightCharacter
## Plays at the start, and after any state that has no next one. Without it, such a state holds its last frame.
var default_state: String
## Empty until something is played.
var state: String:
	get:
		return _now.state
## The state's frame, from 1. In a loop it counts on.
var frame: int:
	get:
		return _now.frame
## Empty if the state has none.
var clip: String:
	get:
		return _clip.name if _clip else ""
## The position in that clip, from 1. It may fall between frames.
var clip_frame: float:
	get:
		return _wrapped_time() + 1
## Empty outside any window.
var window: Dictionary:
	get:
		return _open_window
## The state has ended, and had none to go on to.
var finished: bool:
	get:
		return _now.finished
## 1 or -1. A state that starts backward flips it.
var facing: int:
	get:
		return _now.facing
	set(value):
		_now.facing = -1 if value < 0 else 1
## While set, a state plays its aerial clip if it has one.
var airborne: bool:
	get:
		return _now.airborne
	set(value):
		_now.airborne = value

var _now: Playback
var _open_window: Dictionary
## Changes whenever a signal's handler changes the state, so that what was under way stops.
var _generation: int = 0
var _state: State:
	get:
		return character._states.get(_now.state)
var _clip: Clip:
	get:
		var playing: State = _state
		return (playing.air if _now.airborne else playing.ground) if playing else null


func _init(played: ClipwrightCharacter, default: String = "") -> void:
	character = played
	default_state = default if default and played._check_state(default) else ""
	reset()


## [param otherwise] is the answer where the game decides.
func is_actionable(otherwise: bool = false) -> bool:
	if not _state:
		return otherwise
	if _now.hitpause > 0 or (_state.first_conditional >= 0 and _now.window >= _state.first_conditional):
		return false
	return _state.is_actionable_on(_now.frame + int(_now.finished), _now.given, otherwise)


func has_flag(flag: String) -> bool:
	return _state != null and _state.has_flag(_open_window, flag)


## Whether a cancel into that state is open now. [param condition] is what holds, such as "hit".
func can_cancel(into: String, condition: String = "") -> bool:
	var is_running: bool = _state != null and _now.hitpause == 0 and not _now.finished
	return character._check_state(into) and is_running and _state.cancels_on(_now.frame, into, condition)


## The hitboxes of this frame, in the character's space.
func hitboxes() -> Array[ClipwrightBox]:
	return _boxes("hitboxes")


func hurtboxes() -> Array[ClipwrightBox]:
	return _boxes("hurtboxes")


## Plays a state, or any clip by its name. [param length] is the frames that the game gives it, such as a hitstun.
func play(name: String, length: int = 0, from_frame: int = 1) -> void:
	if length < 0 or from_frame < 1:
		push_error("Clipwright: a length counts from 0 and a frame from 1, not %d and %d." % [length, from_frame])
	elif character._check_state(name):
		_enter(name, from_frame, length, true)


## Plays this when the state ends, in place of its usual next one.
func queue(name: String) -> void:
	if character._check_state(name):
		_now.queued = name


## Goes on to the windows that are entered only when the game says, as when a grab has caught someone.
func proceed() -> void:
	if not _state or _state.first_conditional < 0:
		push_error('Clipwright: "%s" has no conditional windows.' % state)
		return
	var first: int = _state.windows[_state.first_conditional].first
	if frame < first:
		_enter(state, first, 0, true, false)


## Plays what the state leads to on landing. False, with only [member airborne] cleared, if the game must choose.
func land() -> bool:
	_now.airborne = false
	var data: Dictionary = _state.data if _state else {}
	var lag_state: String = _landing_lag_state()
	var usual: String = data.onLanding[0] if data.get("onLanding") else ""
	var landing: String = data.get("landingClip", lag_state if data.has("landingLag") else usual)
	if not landing:
		return false
	var generation: int = _generation
	play(landing, data.get("landingLag", 0))
	# An attack's own landing clip goes where the common one would.
	if data.has("landingClip") and lag_state and generation + 1 == _generation:
		_now.queued = character._states[lag_state].next().get("state", "")
	return true


## Plays the spec's reaction for the hitstun, frozen on its first frame for [param pause] frames.
func hit(hitstun: int, direction: String = "side", grounded: bool = false, pause: int = 0) -> void:
	if hitstun < 0 or pause < 0:
		push_error("Clipwright: a hitstun and a hitpause count from 0, not %d and %d." % [hitstun, pause])
		return
	var reaction: String = character.reaction_to(hitstun, direction, grounded)
	if reaction:
		play(reaction, hitstun)
		hitpause(pause)


## Freezes the state for some frames.
func hitpause(frames: int) -> void:
	if frames < 0:
		push_error("Clipwright: a hitpause counts from 0, not %d." % frames)
	else:
		_now.hitpause = frames


func step(frames: int = 1) -> void:
	if frames < 0:
		push_error("Clipwright: cannot step by %d frames." % frames)
		return
	for _each: int in frames:
		_tick()
	_travel()


## Steps by the whole frames in the time, and keeps the rest for the pose and for the next call.
func advance(seconds: float) -> void:
	if not (seconds >= 0 and seconds < INF):
		push_error("Clipwright: cannot advance by %s seconds." % seconds)
		return
	var total: float = _now.fraction + seconds * character.data.fps
	var whole: int = floori(total + State.TIME_SLACK)
	# A state that begins on the way begins on a whole frame.
	_now.fraction = 0.0
	for _each: int in whole:
		_tick()
	_now.fraction = total - whole
	_travel()


## How far extracted root motion has gone since the last call, in the character's space at that call.
func take_root_motion() -> Transform3D:
	var travel: Transform3D = _now.travel.orthonormalized()
	_now.travel = Transform3D.IDENTITY
	return travel


func save() -> Dictionary:
	return _now.to_snapshot()


## Goes back to a snapshot of any player of this character, from any build that has its states. No signal is emitted.
func restore(snapshot: Dictionary) -> void:
	if not _now.fits(snapshot):
		push_error("Clipwright: that is not a player's snapshot.")
		return
	for name: String in [snapshot.state, snapshot.queued]:
		if name and not character._check_state(name):
			return
	_generation += 1
	for property: String in snapshot:
		_now.set(property, snapshot[property])
	# A rebuild may have moved the state's windows.
	if _state and _now.window >= 0:
		_now.window = _state.window_index_at(_now.frame)
	_open_window = _state.window(_now.window) if _state else {}


## Starts again as a new player would, with no exit signalled. The seed decides the fidgets.
func reset(fidget_seed: int = 0) -> void:
	_now = Playback.new()
	_now.random = fidget_seed & Playback.LOW_32
	_generation += 1
	_open_window = {}
	if default_state:
		play(default_state)


## The clip that shows, which a state with none holds from the one before.
func _shown_clip() -> String:
	return _clip.name if _clip else _now.held_clip


## The time in that clip, in frames from 0.
func _shown_time() -> float:
	return _wrapped_time() if _clip else _now.held_time


func _boxes(role: String) -> Array[ClipwrightBox]:
	if not _state or (_now.finished and role == "hitboxes"):
		return []
	return _state.boxes(_now.airborne).at(role, _state.usual_frame(_now.frame, _clip, _now.given))


func _landing_lag_state() -> String:
	for name: String in character._states:
		if character._states[name].data.get("stretch", {}).get("to") == "landingLag":
			return name
	return ""


func _time() -> float:
	var is_still: bool = _now.hitpause > 0 or _now.finished
	return _time_after(_now.frame - 1 + (0.0 if is_still else maxf(0.0, _now.fraction)))


func _wrapped_time() -> float:
	return _clip.wrap_time(_time(), _state.loop_start(_clip)) if _clip else 0.0


func _time_after(state_frames: float) -> float:
	return _state.clip_time(state_frames, _clip, _now.given) if _clip else 0.0


## Adds root motion up to the present, or up to the end of the frame if the state is ending.
func _travel(to_frame_end: bool = false) -> void:
	if _clip and _clip.travel_keys:
		var from: float = _now.travelled_to
		_now.travelled_to = maxf(from, _time_after(_now.frame) if to_frame_end else _time())
		_now.travel *= _clip.travel(from, _now.travelled_to, _state.loop_start(_clip))


func _tick() -> void:
	if _now.hitpause > 0:
		_now.hitpause -= 1
	elif _state and not _now.finished:
		if _now.frame >= _state.last_frame(_clip, _now.given, _now.frame):
			_end()
		elif not _fidget():
			_now.frame += 1
			_announce_frame()


func _end() -> void:
	var next: Dictionary = _state.next()
	_travel(true)
	if _now.queued:
		_enter(_now.queued, 1, 0, false)
	elif next or default_state:
		_enter(next.get("state", default_state), next.get("frame", 1), 0, false)
	else:
		_now.finished = true
		_close_window(false)


## A fidget starts where the loop does, so that it joins.
func _fidget() -> bool:
	var fidgets: Dictionary = character.data.get("fidgets", {})
	if not _clip or state != fidgets.get("during", "") or _now.frame < fidgets.afterFrames:
		return false
	var start: int = maxi(_clip.loop_start, 0)
	var has_clip: Callable = func(name: String) -> bool: return character._states[name].ground != null
	var choices: Array = fidgets.states.filter(has_clip)
	if (_now.frame - start) % (_clip.frames - start) != 0 or choices.is_empty():
		return false
	_travel(true)
	_enter(choices[_now.draw(choices.size())], 1, 0, false)
	return true


func _enter(name: String, first_frame: int, given: int, interrupts: bool, is_new_state: bool = true) -> void:
	_generation += 1
	var generation: int = _generation
	_close_window(interrupts)
	if generation != _generation:
		return
	_travel()
	_now.held_time = _shown_time()
	_now.held_clip = _shown_clip()

	_now.state = name
	_now.frame = first_frame
	_now.given = given
	_now.finished = false
	_now.hitpause = 0
	_now.travelled_to = _time()
	if is_new_state:
		_now.queued = ""
		if _state.data.get("startsBackward", false):
			_now.facing *= -1
		state_entered.emit(name)
		if generation == _generation and _state.data.get("missing", false):
			clip_missing.emit(name)
	if generation == _generation:
		_announce_frame()


func _close_window(interrupted: bool) -> void:
	var closed: Dictionary = _open_window
	_open_window = {}
	_now.window = -1
	if closed:
		window_exited.emit(closed, interrupted)


## Emits the signals of the frame that has just begun.
func _announce_frame() -> void:
	var generation: int = _generation
	var index: int = _state.window_index_at(_now.frame)
	var current: Dictionary = _state.window(index)
	if index == _now.window and current.get("name") == _open_window.get("name"):
		# After a rebuild it is the same window, with its new frames and flags.
		_open_window = current
	else:
		_close_window(false)
		if generation != _generation:
			return
		_now.window = index
		_open_window = current
		if current:
			window_entered.emit(current)
	if generation == _generation and _clip and _clip.events:
		_announce_events(_clip)


## A state frame has the events from its own clip time up to the next one's, so each falls in exactly one.
func _announce_events(playing: Clip) -> void:
	var generation: int = _generation
	var start: int = _state.loop_start(playing)
	var until: int = ceili(_time_after(frame) - State.TIME_SLACK)
	for time: int in range(ceili(_time_after(frame - 1) - State.TIME_SLACK), until):
		var reached: float = 1 + (playing.wrap_time(time, start) if start >= 0 else float(time))
		for event: Dictionary in playing.events:
			if event.frame == reached and generation == _generation:
				event_reached.emit(event.name, event.get("argument", ""))
