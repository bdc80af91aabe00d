"""Completions of a qualifier's value, as in `repo:wer`. Each is the whole new text."""

from collections.abc import Iterator
from itertools import islice

from core.index.entries import Entry
from core.index.entry_set import EntrySet
from core.index.scan import View
from core.text.folding import fold
from suggest.code.query import Qualifier, files_of
from suggest.profile import PROFILE
from suggest.score import Candidate, scored

OPERATOR = {"kind": "operator"}


def completed_values(
    view: View, within: EntrySet, qualifier: Qualifier, head: str, size: int
) -> list[Candidate]:
    """Those that some entry within the other qualifiers has, by the popularity of the best such entry."""
    holders = within & qualifier.holders(view.segment, as_start=True)
    if qualifier.name in ("file", "path"):
        found = _places(view, holders & files_of(view.segment), qualifier)
    else:
        found = _facet_values(view, holders, qualifier.name)
    values: dict[str, Candidate] = {}
    for value, popularity in found:
        if " " not in value and value not in values:
            entry = Entry(-1, head + value, popularity, OPERATOR)
            values[value] = candidate = scored(entry, "prefix", popularity, (), fold(head + qualifier.value))
            candidate.slot, candidate.highlights = "qualifier", [(0, len(head + qualifier.value))]
            if len(values) == size:
                break
    return list(values.values())


def _facet_values(view: View, holders: EntrySet, facet: str) -> Iterator[tuple[str, float]]:
    left = holders.copy()
    while left and facet != "sym":
        entry = view.segment.entry(next(iter(left)))
        left.discard(entry.rank)
        for value in (one for one in entry.facets if one.startswith(f"{facet}:")):
            left -= view.segment.having(value)
            yield (
                (entry.data or {})["repository"] if facet == "repo" else value.partition(":")[2],
                entry.popularity,
            )


def _places(view: View, files: EntrySet, qualifier: Qualifier) -> Iterator[tuple[str, float]]:
    """The value, on to the end of the file's name, or for `path:` of the folder's."""
    typed = qualifier.value.lower()
    for entry in map(view.segment.entry, islice(files, PROFILE.code.max_symbols_read)):
        path = f"/{(entry.data or {}).get('repository')}/{entry.text}"
        if (start := path.lower().rfind(f"/{typed}") + 1) and qualifier.name == "file":
            yield path[start:], entry.popularity
        elif start:
            start = path.lower().find(f"/{typed}", 0 if typed else 1) + 1
            yield path[start : path.find("/", start + len(typed)) + 1 or None], entry.popularity
