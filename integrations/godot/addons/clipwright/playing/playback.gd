@tool
extends RefCounted
## All of a player's state. It holds names and numbers only, so it outlasts a rebuild.

const LOW_32: int = 0xffffffff

var state: String
var frame: int = 0
## How far time has gone toward the next frame, from 0 to 1.
var fraction: float = 0.0
## The length that the game gave the state, or 0.
var given: int = 0
var finished: bool = false
## The index of the open window, or -1.
var window: int = -1
var queued: String
var hitpause: int = 0
var airborne: bool = false
var facing: int = 1
var random: int = 0
## What a state with no clip shows.
var held_clip: String
var held_time: float = 0.0
## The clip time up to which root motion has been added to `travel`.
var travelled_to: float = 0.0
var travel: Transform3D = Transform3D.IDENTITY


func to_snapshot() -> Dictionary:
	var snapshot: Dictionary = {}
	for property: Dictionary in get_property_list():
		if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE:
			snapshot[property.name] = get(property.name)
	return snapshot


## Whether a snapshot has every property, and no number that is not finite.
func fits(snapshot: Dictionary) -> bool:
	for value: Variant in snapshot.values():
		if (value is float and not is_finite(value)) or (value is Transform3D and not value.is_finite()):
			return false
	return snapshot.has_all(to_snapshot().keys())


## A whole number below `count`: the one that the TypeScript runtime draws, so that a server and a client agree.
func draw(count: int) -> int:
	random = (random + 0x9e3779b9) & LOW_32
	var mixed: int = ((random ^ (random >> 16)) * 0x85ebca6b) & LOW_32
	mixed = ((mixed ^ (mixed >> 13)) * 0xc2b2ae35) & LOW_32
	return ((mixed ^ (mixed >> 16)) >> 1) % count
