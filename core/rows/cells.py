"""What the cells of a row may hold. Each function takes a cell's text, or the JSON of a cell that has a type."""

import ast
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec

from core.index.names import MAX_SCOPE_BYTES, facet_value, is_scope
from core.text.folding import clean, fold
from core.text.markup import without_markup

MAX_TEXT_CHARS = 1_000
MAX_ID_CHARS = 256
MAX_ELEMENTS = 100  # of a row's texts, its aliases, and its values of one facet
MAX_ROW_SCOPES = 1_000
MAX_DATA_BYTES = 16_384
MAX_DATA_DEPTH = 32

UNDECODABLE = "bytes that are not text; name the file's encoding with --encoding"
TOO_LONG = f"a text of over {MAX_TEXT_CHARS:,} characters"
BAD_SCOPE = f"an unusable scope; give a name of up to {MAX_SCOPE_BYTES} bytes, or a list of them"
BAD_COUNT = "the count is not a number of zero or more"

_MAX_PYTHON_LIST_CHARS = 10_000


class BadCellError(ValueError):
    """A cell that no entry can be made from. The message never quotes it."""


def texts_in(cell: str) -> list[tuple[str, int | None]]:
    """A text, or each element of a list. The value of a completion field gives each its weight too."""
    if not cell.startswith(("[", "{")) or not _holds_texts(value := _parsed(cell)):
        text = _as_text(cell)
        return [(_checked(text), None)] if (text if text.isascii() else fold(text)) else []
    found = {_checked(text): weight for one, weight in _inputs(value, None) if fold(text := _as_text(one))}
    return _few(list(found.items()), "texts")


def names_in(cell: str) -> list[tuple[str, int | None]]:
    """The same for a brand or a category, of which `|` may separate several."""
    parts = ((part.strip(), weight) for text, weight in texts_in(cell) for part in text.split("|"))
    return _few([one for one in parts if fold(one[0])], "texts")


def searched_in(cell: str) -> str:
    """All its values, as one text."""
    if len(text := " | ".join(map(clean, elements_of(cell, "|\n")))) > MAX_TEXT_CHARS:
        raise BadCellError(f"a searched column has {TOO_LONG}")
    return _checked(text)


def aliases_in(cell: str) -> tuple[str, ...]:
    """A list, or names between `|`, `;` or commas: the first of these that the cell holds."""
    return tuple(_few([_checked(clean(name)) for name in elements_of(cell, "|;\n,")], "aliases"))


def facets_in(cells: Iterable[tuple[str, str | None]]) -> tuple[str, ...]:
    """From each facet's name and cell. A comma separates nothing, since a category's name may hold one."""
    return tuple(
        facet_value(name, _checked(value))
        for name, cell in cells
        for value in _few(elements_of(cell or "", "|;\n"), f"values of {name}")
    )


def id_in(cell: str) -> str:
    if len(row_id := cell.strip()) > MAX_ID_CHARS or not row_id.isprintable():
        raise BadCellError(f"an id of over {MAX_ID_CHARS} characters, or with one that cannot be printed")
    return _checked(row_id)


def scopes_in(cell: str) -> list[str]:
    """One scope, or a list of them. Empty if a token could not name them all."""
    scopes = [cell]
    if cell.startswith("[") and isinstance(listed := _parsed(cell), list):
        scopes = [str(one).strip() if type(one) in (str, int) else "" for one in listed]
    return list(dict.fromkeys(scopes)) if len(scopes) <= MAX_ROW_SCOPES and all(map(is_scope, scopes)) else []


def elements_of(cell: str, marks: str) -> list[str]:
    """The filled elements of a list, or else the parts between the first of the marks that the cell holds."""
    if cell.startswith("[") and isinstance(listed := _parsed(cell), list):
        elements = [without_markup(as_cell(one)) for one in listed]
    else:
        text = without_markup(cell)
        elements = text.split(next((mark for mark in marks if mark in text), marks[0]))
    return [one for one in elements if fold(one)]


def as_cell(value: object) -> str:
    return "" if value is None else value if isinstance(value, str) else msgspec.json.encode(value).decode()


def sendable(data: str) -> str:
    """A JSON object as replies carry it. NaN and infinity, which JSON lacks, count as empty."""
    if len(data.encode()) > MAX_DATA_BYTES:
        raise BadCellError(f"over {MAX_DATA_BYTES:,} bytes of data")
    if "\ufffd" in data:
        raise BadCellError(UNDECODABLE)
    try:
        cells = msgspec.json.decode(msgspec.json.encode(json.loads(data)))
    except ValueError:
        raise BadCellError("a number of thousands of digits in its data") from None
    except RecursionError:
        cells = None
    may_be_deep = data.count("[") + data.count("{") > MAX_DATA_DEPTH
    if cells is None or (may_be_deep and _depth(cells) > MAX_DATA_DEPTH):
        raise BadCellError(f"its data is nested over {MAX_DATA_DEPTH} deep")
    filled = {name: cell for name, cell in cells.items() if cell is not None}
    return msgspec.json.encode(filled).decode() if filled else ""


def _as_text(cell: str) -> str:
    return clean(without_markup(cell))


def _parsed(cell: str) -> Any:
    """JSON, or a list of strings as pandas saves it. None for any other text."""
    with suppress(ValueError, RecursionError):
        return msgspec.json.decode(cell)
    if len(cell) <= _MAX_PYTHON_LIST_CHARS and re.fullmatch(r"\[('[^'\\]*'|\"[^\"\\]*\"|[, ])*\]", cell):
        with suppress(ValueError, SyntaxError):
            return ast.literal_eval(cell)
    return None


def _holds_texts(value: Any) -> bool:
    """`[1]` and `{}` are texts that someone may mean."""
    elements = value if isinstance(value, list) else [value] if value else [0]
    filled = [one for one in elements if one is not None]
    return not filled or any(isinstance(one, str | dict) for one in filled)


def _inputs(value: Any, weight: int | None) -> Iterator[tuple[str, int | None]]:
    for one in value if isinstance(value, list) else [value]:
        if isinstance(one, dict) and "input" in one and weight is None:
            given = str(one.get("weight", ""))
            for text, _ in _inputs(one["input"], 1):
                yield text, int(given) if given.isdecimal() and len(given) < 20 else None
        elif isinstance(one, dict | list):
            raise BadCellError("its text is a JSON object; name a key in it with --column text=NAME.KEY")
        else:
            yield as_cell(one), None


def _checked(text: str) -> str:
    if "\ufffd" in text:
        raise BadCellError(UNDECODABLE)
    if len(text) > MAX_TEXT_CHARS:
        raise BadCellError(TOO_LONG)
    return text


def _few(elements: list[Any], name: str) -> list[Any]:
    if len(elements) > MAX_ELEMENTS:
        raise BadCellError(f"over {MAX_ELEMENTS} {name}")
    return elements


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while nested := [
        one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list)
    ]:
        depth, level = depth + 1, [item for one in nested for item in one]
    return depth
