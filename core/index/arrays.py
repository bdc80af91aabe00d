"""A file of named arrays, which processes share through mmap.

It holds the length of its header, the header as JSON, and then the arrays. Numbers are little-endian.
"""

import mmap
from array import array
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from pathlib import Path
from typing import Any, Literal

import msgspec

from core.errors import ForetypeError

Arrays = Mapping[str, Any]  # Each is bytes, an array, or another flat buffer of numbers.

_ALIGNMENT = 8


class _Header(msgspec.Struct):
    format: Literal[3]
    # Each has its type code, and its start and end after the header.
    arrays: dict[str, tuple[Literal["B", "H", "I", "L", "Q", "d"], int, int]]


def encoded(arrays: Arrays) -> Iterator[bytes | memoryview]:
    """The pieces of the file."""
    views = {name: memoryview(one) for name, one in arrays.items()}
    places, end = {}, 0
    for name, view in views.items():
        start = end + -end % _ALIGNMENT
        places[name] = view.format, start, (end := start + view.nbytes)
    header = msgspec.json.encode({"format": 3, "arrays": places})
    header += b" " * (-len(header) % _ALIGNMENT)
    yield len(header).to_bytes(_ALIGNMENT, "little") + header
    for view in views.values():
        yield view
        yield bytes(-view.nbytes % _ALIGNMENT)


def decoded(content: bytes | mmap.mmap) -> Arrays:
    """The arrays are views of the content."""
    whole = memoryview(content)
    body = _ALIGNMENT + int.from_bytes(whole[:_ALIGNMENT], "little")
    try:
        header = msgspec.json.decode(whole[_ALIGNMENT:body], type=_Header)
        return {
            name: whole[body:][start:end].cast(code) for name, (code, start, end) in header.arrays.items()
        }
    except (ValueError, TypeError) as error:
        raise ForetypeError(f"A file of the version is damaged: {error}.") from None


def write_arrays(path: Path, arrays: Arrays) -> Path:
    path.touch(0o600)  # It may hold private rows.
    with path.open("wb") as file:
        file.writelines(encoded(arrays))
    return path


def read_arrays(path: Path) -> Arrays:
    """The file stays mapped until the last of its arrays is dropped."""
    with path.open("rb") as file:
        return decoded(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def strings_arrays(name: str, strings: Iterable[bytes]) -> dict[str, Any]:
    """The stored form of `Strings`."""
    strings = list(strings)
    return {name: b"".join(strings), f"{name}.at": array("I", accumulate(map(len, strings), initial=0))}
