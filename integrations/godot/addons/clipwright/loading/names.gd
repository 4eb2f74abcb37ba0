@tool
extends RefCounted

const MOST_NAMES: int = 12


## Of a long list, it shows the names that are most like the wrong one.
static func unknown(holder: String, kind: String, name: String, known: Array) -> String:
	if known.size() > MOST_NAMES:
		var likeness: Callable = func(other: String) -> float: return other.to_lower().similarity(name.to_lower())
		known.sort_custom(func(a: String, b: String) -> bool: return likeness.call(a) > likeness.call(b))
	var some: String = ", ".join(known.slice(0, MOST_NAMES)) if known else "none"
	if known.size() > MOST_NAMES:
		some += " and %d more" % (known.size() - MOST_NAMES)
	return '%s has no %s "%s". It has: %s.' % [holder, kind, name, some]


## Whether the name is a key of `known`. If it is not, that is reported as an error.
static func check(holder: String, kind: String, name: String, known: Dictionary) -> bool:
	if not known.has(name):
		push_error("Clipwright: " + unknown(holder, kind, name, known.keys()))
	return known.has(name)
