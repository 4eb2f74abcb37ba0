@tool
class_name ClipwrightLayer
extends RefCounted
## A clip that plays over a model's state. See [method ClipwrightModel.add_layer].

## From 0 to 1. It multiplies the mask's weights.
var weight: float = 1.0
## The position in the clip, from 1. A loop goes round, and any other clip holds its last frame.
var frame: float = 1.0
## With 0, it stays on [member frame].
var speed: float = 1.0
