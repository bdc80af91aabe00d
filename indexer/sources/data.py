"""A term's published columns, as the JSON object that replies carry in `data`."""

import json
from collections.abc import Mapping

import msgspec

from indexer.formats.sheet import Sheet
from indexer.workspace import literal

MAX_BYTES = 16_384
MAX_DEPTH = 32


def data_sql(sheet: Sheet, columns: Mapping[str, str]) -> str:
    """SQL for a JSON object of the filled cells, or an empty string. `columns` maps its keys to columns."""
    if not columns:
        return "''"
    values = (sheet.typed.get(name) or f"nullif(trim({sheet.cells[name]}), '')" for name in columns.values())
    pairs = ", ".join(f"{literal(key)}, {value}" for key, value in zip(columns, values, strict=True))
    return f"coalesce(nullif(json_merge_patch('{{}}', json_object({pairs}))::VARCHAR, '{{}}'), '')"


def sendable(data: str) -> str:
    """NaN and infinity, which JSON lacks, count as empty. A ValueError says why no reply could carry it."""
    if len(data.encode()) > MAX_BYTES:
        raise ValueError(f"over {MAX_BYTES:,} bytes of data")
    try:
        cells = msgspec.json.decode(msgspec.json.encode(json.loads(data)))
    except ValueError:
        raise ValueError("a number of thousands of digits in its data") from None
    except RecursionError:
        cells = None
    if cells is None or (data.count("[") + data.count("{") > MAX_DEPTH and _depth(cells) > MAX_DEPTH):
        raise ValueError(f"its data is nested over {MAX_DEPTH} deep")
    filled = {name: cell for name, cell in cells.items() if cell is not None}
    return msgspec.json.encode(filled).decode() if filled else ""


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while nested := [
        one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list)
    ]:
        depth, level = depth + 1, [item for one in nested for item in one]
    return depth
