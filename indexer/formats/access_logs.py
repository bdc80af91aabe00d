"""The lines of an access log as columns: nginx and Apache, AWS load balancers, and the W3C form."""

import re
from collections.abc import Sequence
from dataclasses import replace

from core.errors import ForetypeError
from indexer.formats.sheet import Sheet
from indexer.formats.visitors import BETWEEN_HEADERS
from indexer.tally import Tally
from indexer.workspace import literal

_QUOTED = r'(?:[^"\\]|\\.)*'
_ADDRESS = r"(?:\d+\.){3}\d+(?::\d+)?|\[?[0-9a-fA-F]*:[0-9a-fA-F.]*:[0-9a-fA-F:.]*(?:\]:\d+)?"
_UPSTREAM = r"([^,]) (?:(?:\d+\.){3}\d+|\[[0-9a-fA-F:]+\]):\d+(?:, \S+:\d+)*"
# Each group is named as requests.py knows it. Any address in `before` or `after` may be a forwarded one.
_LAYOUTS = (
    # the common or combined format, perhaps with more fields at either end
    r"^(?P<before>(?:\S+ )*?)(?P<remote_addr>[^\s,-][^\s,]*) (?:-|[a-z]+) [^\[]+ "
    r"\[(?P<time>\d\d/\w{3}/\d{4}:\d\d:\d\d:\d\d [+-]\d{4})\] "
    rf'"(?P<request>{_QUOTED})" (?P<status>\d{{3}})'
    rf'(?: \S+(?: "{_QUOTED}" "(?P<user_agent>{_QUOTED})")?)?(?P<after>.*)',
    # AWS's application and classic load balancers
    r"^(?:\w+ )?(?P<time>\d{4}-\d\d-\d\dT\S+Z) \S+ \[?(?P<remote_addr>[^\s\]]+)\]?:\d+ (?:\S+ ){4}"
    rf'(?P<status>\d{{3}}|-) (?:\S+ ){{3}}"(?P<request>{_QUOTED})"(?: "(?P<user_agent>{_QUOTED})")?',
)
_FIELDS = "#Fields:"
_MAX_FIELD_CHANGES = 100
_NO_LOG_LINE = "not a line of an access log"


def is_access_log(lines: Sequence[str]) -> bool:
    return _is_w3c(lines) or any(re.match(layout, line) for layout in _LAYOUTS for line in lines[:3])


def read_access_log(lines: Sheet, first_lines: Sequence[str], tally: Tally) -> Sheet:
    """`lines` has each line as its cell `c0`."""
    before = len(lines)
    lines.skip("trim(c0) = ''", "blank text", tally)
    cells = _w3c_cells(lines, tally) if _is_w3c(first_lines) else _layout_cells(lines, first_lines, tally)
    tally.read += before - len(lines)
    return replace(lines, cells=cells)


def _is_w3c(lines: Sequence[str]) -> bool:
    return any(line.startswith(_FIELDS) for line in lines[:10])


def _layout_cells(lines: Sheet, first_lines: Sequence[str], tally: Tally) -> dict[str, str]:
    layout = max(_LAYOUTS, key=lambda one: sum(bool(re.match(one, line)) for line in first_lines))
    lines.reject(f"NOT regexp_matches(c0, {literal(layout)})", _NO_LOG_LINE, tally)
    groups = re.compile(layout).groupindex
    cells = {name: f"regexp_extract(c0, {literal(layout)}, {number})" for name, number in groups.items()}
    if "after" in cells:
        fields = f"{cells.pop('before')} || ' ' || {cells.pop('after')}"
        # ingress-nginx and others also log the server that answered, as an address and a port without quotes.
        fields = f"regexp_replace({fields}, {literal(_UPSTREAM)}, '\\1', 'g')"
        lists = f"""regexp_split_to_array(regexp_replace({fields}, ', +', ',', 'g'), '[ "=]+')"""
        is_list = f"regexp_matches(field, {literal(f'(^|,)({_ADDRESS})(,|$)')})"
        cells["forwarded_for"] = (
            f"array_to_string([field FOR field IN {lists} IF {is_list}], '{BETWEEN_HEADERS}')"
        )
    return cells


def _w3c_cells(lines: Sheet, tally: Tally) -> dict[str, str]:
    """Each `#Fields:` line names the columns of the lines below it. IIS writes another when they change."""
    changes: list[tuple[int, list[str]]] = []
    directives = f"SELECT rowid, c0 FROM {lines.table} WHERE starts_with(c0, '{_FIELDS}') ORDER BY rowid"
    for row, line in lines.workspace.stream(directives):
        names = line.removeprefix(_FIELDS).split()
        if not changes or names != changes[0][1]:
            changes.insert(0, (row, names))
        if len(changes) > _MAX_FIELD_CHANGES:
            raise ForetypeError(
                f"{lines.source} changes its fields over {_MAX_FIELD_CHANGES} times. Split it."
            )
    lines.skip("starts_with(c0, '#')", "a directive", tally)
    parts = "string_split(trim(c0), if(contains(c0, chr(9)), chr(9), ' '))"

    def by_directive(values: Sequence[int]) -> str:
        cases = (
            f"WHEN {lines.table}.rowid > {row} THEN {n}" for (row, _), n in zip(changes, values, strict=True)
        )
        return f"CASE {' '.join(cases)} ELSE 0 END"

    lines.reject(f"len({parts}) <> {by_directive([len(names) for _, names in changes])}", _NO_LOG_LINE, tally)
    # Later steps read the table under another name, so each row notes its directive.
    lines.workspace.db.execute(f"""
        ALTER TABLE {lines.table} ADD COLUMN directive INT;
        UPDATE {lines.table} SET directive = {by_directive(range(1, len(changes) + 1))};
    """)
    return {
        name: f"{parts}[{[names.index(name) + 1 if name in names else 0 for _, names in changes]}[directive]]"
        for name in dict.fromkeys(name for _, names in changes for name in names)
    }
