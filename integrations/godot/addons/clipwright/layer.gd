@tool
class_name ClipwrightLayer
extends RefCounted
## A clip that plays over a model's state. See [method ClipwrightActor.add_layer].

## From 0 to 1. It multiplies the mask's weights.
var weight: float = 1.0:
	set(value):
		weight = value if _check("weight", value) else weight
## The position in the clip, from 1. A loop goes round, and any other clip holds its last frame.
var frame: float = 1.0:
	set(value):
		frame = value if _check("frame", value) else frame
## With 0, it stays on [member frame].
var speed: float = 1.0:
	set(value):
		speed = value if _check("speed", value) else speed


## One NaN that was kept would be in every later pose.
func _check(property: String, value: float) -> bool:
	if not is_finite(value):
		push_error("Clipwright: a layer's %s must be a finite number, not %s." % [property, value])
	return is_finite(value)
