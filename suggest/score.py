"""What a list is made of. A score is an entry's popularity, less the cost of each liberty taken to match it."""

from collections.abc import Iterable
from operator import attrgetter, itemgetter
from typing import Literal, TypeAlias

from msgspec import Struct

from core.index.entries import Entry
from core.text.folding import fold
from core.text.highlights import highlights
from core.text.words import Span
from suggest.kernel.top import Hit
from suggest.shown import Shown

Costs = tuple[tuple[str, float], ...]  # each with the name of its liberty
Slot = Literal[
    "pinned", "history", "best completion", "by score", "equals the typed text", "composed", "qualifier"
]

_SCORE = attrgetter("score")
_AMOUNT = itemgetter(1)
_LITERAL = ("prefix", "inner")


class Candidate(Struct, gc=False):
    """A suggestion that no scan found: from the engine, from an overlay, composed, or a name in code."""

    entry: Entry
    match: str  # as in the API
    popularity: float
    costs: Costs
    score: float
    read_as: str  # the folded text that it matched
    origin: str = "table"
    slot: Slot = "by score"
    highlights: list[Span] | None = None  # in its text, if they are not those of `read_as`
    mended: str = ""  # its "did you mean", if that has operators or is a name in code

    @property
    def text(self) -> str:
        return self.entry.text

    @property
    def key(self) -> str:
        return self.entry.key

    @property
    def is_literal(self) -> bool:
        """Whether it holds the typed words themselves."""
        return self.match in _LITERAL

    @property
    def is_own_start(self) -> bool:
        """Whether its own text starts with the typed one, letter for letter."""
        return self.match == "prefix" and f"{fold(self.text)} ".startswith(self.read_as)

    def shown(self) -> Shown:
        entry, match, spans = self.entry, self.match, self.highlights
        if spans is None:
            spans = highlights(entry.text, self.read_as)
            if self.is_literal and entry.aliases and self.read_as and not spans:
                match = "alias"
        return Shown(entry.text, match, spans, entry.reference, entry.data or None)


Suggestion: TypeAlias = Hit | Candidate


def total(costs: Costs) -> float:
    return sum(map(_AMOUNT, costs)) if costs else 0.0


def scored(
    entry: Entry, match: str, popularity: float, costs: Costs, read_as: str, origin: str = "table"
) -> Candidate:
    return Candidate(entry, match, popularity, costs, popularity - total(costs), read_as, origin)


def best_of(suggestions: Iterable[Suggestion]) -> list[Suggestion]:
    """Each entry once, in the order of its best score. Equal scores stay in the order in which they came."""
    best: dict[str, Suggestion] = {}
    for one in sorted(suggestions, key=_SCORE, reverse=True):
        best.setdefault(one.key, one)
    return list(best.values())
