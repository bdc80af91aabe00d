"""Finding a table's header among its first lines, and telling a table from a plain list."""

import csv
from collections.abc import Sequence
from typing import NamedTuple, TextIO

from core.errors import ForetypeError
from core.rows.columns import could_hold_text, is_usual_name
from core.sources import Source

SEPARATORS = "\t;,|"
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
HEAD_BYTES = 1 << 18
HEAD_LINES = 60  # the header must be among these


class Header(NamedTuple):
    """One way to read a line as the names of columns."""

    line: int  # counted from 0
    separator: str
    names: list[str]

    @property
    def width(self) -> int:
        return sum(map(bool, self.names))


def first_lines(file: TextIO, source: Source) -> list[str]:
    return file.read(HEAD_BYTES).split("\n")[: HEAD_LINES + (source.header_row or 0)]


def split(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def find_header(name: str, lines: Sequence[str], source: Source, *, is_table: bool) -> Header | None:
    """The line that names the text column. `is_table` says that the file is known to have one."""
    numbers = [source.header_row - 1] if source.header_row else range(len(lines))
    if source.header_row and source.header_row > len(lines):
        raise ForetypeError(f"{name} has no line {source.header_row} to be its header.")
    marks = "\t" if source.format == "tsv" else SEPARATORS
    readings = (Header(number, mark, split(lines[number], mark)) for number in numbers for mark in marks)
    found = [one for one in readings if any(could_hold_text(cell, source.columns) for cell in one.names)]
    if source.header_row:
        return max(found, key=lambda header: len(header.names), default=None)
    # A title such as "Search terms, May" has one usual name. A header often has more.
    for header in sorted(found, key=lambda header: not has_usual_names(header)):
        if header.width > 1 and _heads_a_table(header, lines, is_table):
            return _unless_doubtful(name, header, lines, source, is_table)
    if is_table and found:
        first = max(found, key=lambda header: (-header.line, len(header.names)))
        return _unless_doubtful(name, first, lines, source, is_table)
    return None


def _heads_a_table(header: Header, lines: Sequence[str], is_table: bool) -> bool:
    below = [header.separator in line for line in lines[header.line + 1 :] if line.strip()]
    if is_table or (_is_first(header, lines) and has_usual_names(header)):
        return any(below) or not below  # Quoted cells may span many lines.
    return sum(below) > len(below) / 2


def _unless_doubtful(
    name: str, header: Header, lines: Sequence[str], source: Source, is_table: bool
) -> Header:
    """`terms, conditions` may be a header, and it may be a term."""
    line = lines[header.line]
    as_programs_write = header.width > 1 and (header.separator == "\t" or f"{header.separator} " not in line)
    plainly_named = "text" in source.columns or not {"text", "query"}.isdisjoint(map(str.lower, header.names))
    after_a_gap = header.line > 0 and not lines[header.line - 1].strip(f" {SEPARATORS}")
    expected_here = is_table and (_is_first(header, lines) or after_a_gap)
    if as_programs_write or plainly_named or expected_here or has_usual_names(header):
        return header
    raise ForetypeError(
        f"{name}, line {header.line + 1} could be a header or a term. If it is a header, add "
        f"--header-row {header.line + 1}. If each line is a term, add --format lines."
    )


def has_usual_names(header: Header) -> bool:
    return sum(map(is_usual_name, header.names)) > 1


def _is_first(header: Header, lines: Sequence[str]) -> bool:
    return not any(line.strip() for line in lines[: header.line])
