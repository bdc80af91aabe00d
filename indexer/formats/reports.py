"""Reports of analytics tools and spreadsheets: several tables in one file, and rows that are no searches."""

import re
from collections.abc import Iterator
from pathlib import Path

from core.rows.columns import could_hold_count, could_hold_text
from core.sources import Source
from indexer.formats.headers import HEAD_LINES, SEPARATORS, split
from indexer.tally import Tally

TOTALS = "(?:grand )?totals?|sum|summe|gesamt(?:ergebnis|summe)?|total général|total general"
# Such as `(not set)`, `(blank)` and Matomo's `Others`.
_OTHERS = "(?:all )?others?|andere|sonstige|autres|otros|.*keyword not defined"
NO_SEARCH = rf"(?i)\s*(?:\([^()]*\)|(?:{TOTALS}):?|{_OTHERS})\s*"

_COMMENT = re.compile(r'"?#(?:[ -]|$)')
_NUMBER = re.compile(r"[\d.,%]+")
_LONGEST_HEADER = 10_000


def keep_table_of_texts(path: Path, source: Source, tally: Tally) -> int | None:
    """Blank the lines of the file's other tables, and return the number of the remaining header's line.

    It returns None and changes nothing unless the file has several tables, and one has a text column.
    """
    headers = {number: names for number, _, names, _ in _lines(path, source) if names}
    wanted = source.header_row or next(
        (at for at, names in headers.items() if any(could_hold_text(one, source.columns) for one in names)),
        None,
    )
    if len(headers) < 2 or wanted not in headers:
        return None
    kept, is_wanted, is_past = path.with_suffix(".kept"), False, False
    with kept.open("w", encoding="utf-8", newline="\n") as file:
        for number, line, names, is_gap in _lines(path, source):
            # After a comment, the same header starts a part of the same people, such as those on phones.
            is_past = is_past or (number > wanted and is_gap and bool(_COMMENT.match(line)))
            is_wanted = number >= wanted and names == headers[wanted] and not is_past if names else is_wanted
            if is_wanted and not is_gap:
                file.write(line)
                continue
            file.write("\n")
            if line.strip():
                tally.read += 1
                tally.skipped["outside the table of searches"] += 1
    kept.replace(path)
    return wanted


def _lines(path: Path, source: Source) -> Iterator[tuple[int, str, list[str], bool]]:
    """Each with its number, its names if it is a header, and whether it is in a gap between tables."""
    is_gap, has_header = True, False
    with path.open(encoding="utf-8", newline="\n") as file:
        for number, line in enumerate(file, 1):
            may_be_header = is_gap or not has_header
            is_gap = not line.strip(f" \n{SEPARATORS}") or (is_gap and bool(_COMMENT.match(line)))
            names = _names(line, source) if may_be_header and not is_gap else []
            has_header = has_header or bool(names) or number > HEAD_LINES
            yield number, line, names, is_gap


def _names(line: str, source: Source) -> list[str]:
    for mark in SEPARATORS if len(line) < _LONGEST_HEADER else "":
        names = list(filter(None, split(line, mark)))
        has_count = any(could_hold_count(name, source.columns) for name in names)
        if len(names) > 1 and has_count and not any(map(_NUMBER.fullmatch, names)):
            return names
    return []
