"""A term's other columns, as the JSON object that replies carry in `data`."""

import json

import msgspec

from indexer.sources.sheet import Sheet
from indexer.workspace import literal

MAX_BYTES = 16_384
MAX_DEPTH = 32


def data_sql(sheet: Sheet, columns: list[str]) -> str:
    """SQL for a JSON object of the columns' filled cells, or an empty string."""
    if not columns:
        return "''"
    values = (sheet.typed.get(name) or f"nullif(trim({sheet.cells[name]}), '')" for name in columns)
    pairs = ", ".join(f"{literal(name)}, {value}" for name, value in zip(columns, values, strict=True))
    return f"coalesce(nullif(json_merge_patch('{{}}', json_object({pairs}))::VARCHAR, '{{}}'), '')"


def sendable(data: str) -> str:
    """NaN and infinity, which JSON lacks, count as empty. A ValueError says why no reply could carry it."""
    if len(data.encode()) > MAX_BYTES:
        raise ValueError(f"over {MAX_BYTES:,} bytes in the other columns")
    try:
        cells = msgspec.json.decode(msgspec.json.encode(json.loads(data)))
    except ValueError:
        raise ValueError("a number of thousands of digits in another column") from None
    except RecursionError:
        cells = None
    if cells is None or (data.count("[") + data.count("{") > MAX_DEPTH and _depth(cells) > MAX_DEPTH):
        raise ValueError(f"another column is nested over {MAX_DEPTH} deep")
    filled = {name: cell for name, cell in cells.items() if cell is not None}
    return msgspec.json.encode(filled).decode() if filled else ""


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while nested := [
        one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list)
    ]:
        depth, level = depth + 1, [item for one in nested for item in one]
    return depth
