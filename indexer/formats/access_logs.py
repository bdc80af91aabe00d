"""nginx and Apache access logs, in the combined or the common format. The address is the user."""

import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import quote

from indexer.formats.sheet import Sheet
from indexer.rows import Tally
from indexer.workspace import literal

_LINE = (
    r"^(?:\S+:\d+ )?(\S+) \S+ [^\[]+ \[(\d\d/\w{3}/\d{4}:\d\d:\d\d:\d\d [+-]\d{4})\] "
    r'"((?:[^"\\]|\\.)*)" (\d{3})(.*)'
)
_CRAWLER = r"(?i)bot\b.*http|[a-z]bot/|crawler|spider|slurp"


def is_access_log(lines: Sequence[str]) -> bool:
    return any(re.match(_LINE, line) for line in lines[:3])


def read_access_log(lines: Sheet, parameter: str, tally: Tally) -> Sheet:
    before = len(lines)
    lines.skip("trim(c0) = ''", "blank text", tally)
    lines.reject(f"NOT regexp_matches(c0, {literal(_LINE)})", "not a line of an access log", tally)

    def part(number: int) -> str:
        return f"regexp_extract(c0, {literal(_LINE)}, {number})"

    names = "|".join({re.escape(parameter), quote(parameter)})
    value = f"regexp_extract({part(3)}, {literal(f'[?&](?:{names})=([^&# ]*)')}, 1)"
    lines.skip(f"{value} = ''", f"no `{parameter}` in the request; see --query-param", tally)
    lines.skip(f"{part(4)} >= '400'", "the request failed", tally)
    lines.skip(f"regexp_matches({part(5)}, {literal(_CRAWLER)})", "a crawler's request", tally)
    # Servers write raw bytes as \xHH, which is percent-encoding by another name.
    decoded = f"""try(url_decode(replace(replace(replace({value}, '+', ' '), '\\x', '%'), '\\"', '"')))"""
    lines.skip(f"{decoded} IS NULL", "the query is not UTF-8", tally)
    tally.read += before - len(lines)
    return replace(
        lines,
        cells={
            "text": decoded,
            "user": part(1),
            "time": f"epoch(try_strptime({part(2)}, '%d/%b/%Y:%H:%M:%S %z'))::VARCHAR",
        },
    )
