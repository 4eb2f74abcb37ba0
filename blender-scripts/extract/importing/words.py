"""Reads a text file word by word, and refuses it at the first word that does not fit."""

import codecs
import math
import re
from pathlib import Path

from ..protocol.answers import RefusalError

LONGEST_QUOTE = 40


def read_text(path: str) -> str:
    """Every line ends in a line feed. A file that is not Unicode is taken for Latin-1."""
    data = Path(path).read_bytes()
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("latin-1")
    return text.replace("\r\n", "\n").replace("\r", "\n")


class Words:
    def __init__(self, text: str, pattern: re.Pattern[str]) -> None:
        """The pattern's first group is the next word, after whatever separates two words."""
        self._text, self._pattern = text, pattern
        self._end = 0

    def peek(self) -> str | None:
        match = self._pattern.match(self._text, self._end)
        return match[1] if match else None

    def take(self, pattern: re.Pattern[str] | None = None) -> str:
        match = (pattern or self._pattern).match(self._text, self._end)
        if match is None:
            raise self.unexpected()
        self._end = match.end()
        return match[1]

    def skip(self, word: str) -> bool:
        """Takes the next word if it is this one, in any case."""
        found = (self.peek() or "").lower() == word.lower()
        if found:
            self.take()
        return found

    def expect(self, *words: str) -> None:
        if not all(map(self.skip, words)):
            raise self.unexpected()

    def number(self) -> float:
        try:
            value = float(self.peek() or "")
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.unexpected()
        self.take()
        return value

    def rest(self) -> str:
        return self._text[self._end :]

    def unexpected(self) -> RefusalError:
        """Blames the next word, or the end of the file."""
        match = self._pattern.match(self._text, self._end)
        line = self._text.count("\n", 0, match.start(1) if match else self._end) + 1
        is_last = match is None or match.end() == len(self._text)
        found = None if match is None or is_last else match[1][:LONGEST_QUOTE]
        return RefusalError({"kind": "unexpected-text", "line": line, "found": found})
