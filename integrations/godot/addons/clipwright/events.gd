@tool
class_name ClipwrightEvents
extends Node
## Hears the events of the clips that an AnimationPlayer or an AnimationTree plays.

## [param argument] is empty if the event has none.
signal reached(event: String, argument: String)


## The clips' method tracks call this.
func _announce(event: String, argument: String) -> void:
	reached.emit(event, argument)
