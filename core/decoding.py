"""From a user's bytes to text."""

import io
from json import detect_encoding
from typing import Any, TypeAlias

Reader: TypeAlias = "io.BufferedReader[Any]"

_MARKED = ("utf-8-sig", "utf-16", "utf-32")


def as_text(reader: Reader, encoding: str = "utf-8", errors: str = "strict") -> io.TextIOWrapper:
    """A byte-order mark names the encoding. `encoding` is for a file that has none."""
    marked = detect_encoding(reader.peek(4)[:4])
    return io.TextIOWrapper(reader, marked if marked in _MARKED else encoding, errors)
