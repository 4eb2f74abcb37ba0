"""Checks the counts and lengths in binary FBX. Blender's parser makes room for whatever they state."""

import struct

FIRST_RECORD = 27
FIRST_WIDE_VERSION = 7500
BYTES_OF_NUMBER = dict(zip(b"ZBCYIFDL", (1, 1, 1, 2, 4, 4, 8, 8), strict=True))
STRINGS = b"SR"
ARRAYS = b"bcilfd"
LENGTH = struct.Struct("<I")


def check_records(data: bytes, version: int) -> None:
    """A record is a header, a name, properties, and then any children, which end in a header of zeros."""
    header = struct.Struct("<QQQB" if version >= FIRST_WIDE_VERSION else "<IIIB")
    at, ends = FIRST_RECORD, [len(data)]
    try:
        while True:
            end, count, _, name_bytes = header.unpack_from(data, at)
            at += header.size
            if end == 0 and len(ends) == 1:
                return
            if end == 0 and at != ends[-1]:
                break
            if end > 0:
                if not at + count <= end <= ends[-1]:
                    break
                ends.append(end)
                at = _after_properties(data, at + name_bytes, count)
            if at > ends[-1]:
                break
            if at == ends[-1] and len(ends) > 1:
                ends.pop()
    except (struct.error, LookupError):
        pass
    raise ValueError(f"it is damaged near byte {min(at, ends[-1])}")


def _after_properties(data: bytes, at: int, count: int) -> int:
    for _ in range(count):
        kind = data[at]
        if kind in STRINGS:
            at += 5 + LENGTH.unpack_from(data, at + 1)[0]
        elif kind in ARRAYS:
            # Its number of items and its encoding come before its length.
            at += 13 + LENGTH.unpack_from(data, at + 9)[0]
        else:
            at += 1 + BYTES_OF_NUMBER[kind]
    return at
