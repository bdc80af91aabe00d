"""What changes a version's answers without a rebuild: blocks and pins."""

from collections.abc import Sequence
from itertools import islice

from app.suggester import Query
from core.entries import Entry
from core.folding import fold, identity
from core.keys import make_key
from core.manifest import Manifest
from core.ranking import Allowed, Suggestion
from core.rules import Rules
from core.table import Table

_UNKNOWN, _ALLOWED, _BLOCKED = range(3)


def block_filter(rules: Rules, manifest: Manifest) -> Allowed | None:
    """Each entry is judged once, which costs a byte for each."""
    if not (rules.blocks or rules.exact):
        return None
    verdicts = bytearray(manifest.public.entries + manifest.private.entries)

    def allowed(entry: Entry) -> bool:
        if verdicts[entry.rank] == _UNKNOWN:
            verdicts[entry.rank] = _BLOCKED if rules.blocks_text(entry.text) else _ALLOWED
        return verdicts[entry.rank] == _ALLOWED

    return allowed


def pinned(rules: Rules, table: Table, query: Query) -> list[Suggestion]:
    filtered = bool(query.shelves[-1])  # A pin has no kind or repository.
    return [] if filtered else [overlaid(text, "pinned", table, query) for text in rules.pinned(query.text)]


def overlaid(text: str, match: str, table: Table, query: Query) -> Suggestion:
    """A text from outside the version. If the version holds it too, it keeps its data."""
    alike = islice(table.find(make_key("", f"{fold(text)} ")).prefix.entries, 20)
    held = next(
        (entry for entry in alike if identity(entry.text) == identity(text)), Entry(-1, text, 0.0, None, None)
    )
    return Suggestion(held._replace(text=text, aliases=None), match, fold(query.text), "overlay")


def put_first(first: Sequence[Suggestion], rest: Sequence[Suggestion], size: int) -> list[Suggestion]:
    by_name: dict[str, Suggestion] = {}
    for suggestion in (*first, *rest):
        by_name.setdefault(suggestion.entry.name, suggestion)
    return list(by_name.values())[:size]
