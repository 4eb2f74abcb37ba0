# Blender makes this module at run time, and it differs between versions.
from typing import Any

def __getattr__(name: str) -> Any: ...
