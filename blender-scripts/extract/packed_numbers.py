"""Reads the arrays of a job, which arrive as little-endian numbers in base64."""

from base64 import b64decode
from typing import Any

import numpy as np


def unpack_numbers(text: str, kind: str = "<f4") -> Any:
    return np.frombuffer(b64decode(text), kind).copy()
