"""Completions of a qualifier's value, as in `repo:wer`. Each is the whole new text."""

from collections.abc import Iterator
from itertools import islice

from pyroaring import BitMap

from core.index.entries import Entry
from core.index.keys import facet_key
from core.index.postings import Bitmap
from core.text.folding import fold
from suggest.code.query import Qualifier, files_of
from suggest.profile import PROFILE
from suggest.score import Candidate, scored
from suggest.views import View

OPERATOR = {"kind": "operator"}


def completed_values(
    view: View, within: Bitmap, qualifier: Qualifier, head: str, size: int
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


def _facet_values(view: View, holders: Bitmap, facet: str) -> Iterator[tuple[str, float]]:
    left = BitMap(holders if facet != "sym" else ())
    while left:
        entry = view.segment.entry(left.min())
        left.remove(entry.rank)
        for value in (one for one in entry.facets if one.startswith(f"{facet}:")):
            left -= view.segment.facets.exactly(facet_key(value))
            yield (
                (entry.data or {})["repository"] if facet == "repo" else value.partition(":")[2],
                entry.popularity,
            )


def _places(view: View, files: Bitmap, qualifier: Qualifier) -> Iterator[tuple[str, float]]:
    """The value, on to the end of the file's name, or for `path:` of the folder's."""
    typed = qualifier.value.lower()
    for entry in map(view.segment.entry, islice(files, PROFILE.code.max_symbols_read)):
        path = f"/{(entry.data or {}).get('repository')}/{entry.text}"
        if (start := path.lower().rfind(f"/{typed}") + 1) and qualifier.name == "file":
            yield path[start:], entry.popularity
        elif start:
            start = path.lower().find(f"/{typed}", 0 if typed else 1) + 1
            yield path[start : path.find("/", start + len(typed)) + 1 or None], entry.popularity
