extends "job.gd"
## Runs the cases of cases.json, as test/support/runtime-cases.ts does for the TypeScript runtime.

var character: ClipwrightCharacter
var player: ClipwrightPlayer
var heard: Array
var reactions: Dictionary
var snapshot: Dictionary


func answer(job: Dictionary) -> Array:
	character = ClipwrightLibrary.open(job.manifest).load_frame_data(job.id)
	return job.cases.map(run_case)


func run_case(case: Dictionary) -> Array:
	heard = []
	reactions = {}
	player = ClipwrightPlayer.new(character, case.get("default", ""))
	player.state_entered.connect(func(state: String) -> void: hear("state " + state))
	player.clip_missing.connect(func(state: String) -> void: hear("missing " + state))
	player.window_entered.connect(func(window: Dictionary) -> void: hear("enter " + window.name))
	player.window_exited.connect(
		func(window: Dictionary, cut: bool) -> void: hear(("cut " if cut else "exit ") + window.name)
	)
	player.event_reached.connect(func(event: String, argument: String) -> void: hear("event %s %s" % [event, argument]))
	for step: Array in case.do:
		var result: Variant = run_step(step[0], step.slice(1))
		if result != null or step[0] in ["actionable", "isActionable"]:
			heard.append(result)
	return heard


func hear(line: String) -> void:
	heard.append(line.strip_edges())
	if reactions.has(line):
		player.play(reactions[line])


func run_step(verb: String, given: Array) -> Variant:
	match verb:
		"windowAt":
			return character.callv("window_at", given).get("name", "")
		"hasFlag", "reactionTo":
			return character.callv(verb.to_snake_case(), given)
		"isActionable":
			var if_refused: bool = character.is_actionable(given[0], given[1])
			return decided(if_refused, character.is_actionable(given[0], given[1], true))
		"actionable":
			return decided(player.is_actionable(), player.is_actionable(true))
		"where":
			return [player.state, player.frame, player.clip, player.clip_frame]
		"window":
			return player.window.get("name", "")
		"status":
			return {"finished": player.finished, "facing": player.facing}
		"travel":
			var travel: Transform3D = player.take_root_motion()
			return [travel.origin.x, travel.origin.y, travel.origin.z, travel.basis.z.x, travel.basis.z.z]
		"canCancel":
			return player.can_cancel(given[0], given[1] if given[1] else "")
		"boxes":
			return [player.hitboxes().map(describe), player.hurtboxes().map(describe)]
		"findHit":
			var turn: Basis = Basis(Vector3.UP, PI if given[2] < 0 else 0.0)
			var victim: Transform3D = Transform3D(turn, Vector3(0, 0, given[1]))
			var hurtboxes: Array[ClipwrightBox] = character.hurtboxes_at(given[0], 1)
			var hitbox: ClipwrightBox = ClipwrightBox.find_hit(
				player.hitboxes(), Transform3D.IDENTITY, hurtboxes, victim, [], Vector3(0, 0, -given[3])
			)
			return hitbox.name if hitbox else ""
		"when":
			reactions[given[0]] = given[1]
		"airborne":
			player.airborne = true
		"save":
			snapshot = player.save()
		"restore":
			player.restore(snapshot)
		_:
			return player.callv(verb, given)
	return null


func decided(by_default: bool, if_allowed: bool) -> Variant:
	if by_default == if_allowed:
		return by_default
	return null


func describe(box: ClipwrightBox) -> Array:
	var all: Array = [box.name, null, box.data, box.radius]
	if box.group:
		all[1] = box.group
	for point: Vector3 in [box.from, box.to, box.last_from, box.last_to]:
		all.append_array([point.x, point.y, point.z])
	return all
