"""The one scorer: an entry's popularity, less the cost of each liberty that was taken to match it."""

from collections.abc import Sequence
from math import inf
from operator import attrgetter, itemgetter
from typing import Literal

from msgspec import Struct
from pyroaring import BitMap

from core.index.entries import Entry
from core.text.terms import Term
from core.text.words import Span
from suggest.profile import PROFILE

Costs = tuple[tuple[str, float], ...]  # each with the name of its liberty
Slot = Literal[
    "pinned", "history", "best completion", "by score", "equals the typed text", "composed", "qualifier"
]

NO_COMPLETION = ("no completion", PROFILE.no_completion)
_SCORE = attrgetter("score")
_AMOUNT = itemgetter(1)


class Candidate(Struct, gc=False):
    """An entry that may be suggested, and how it matched."""

    entry: Entry
    match: str  # as in the API
    popularity: float
    costs: Costs
    score: float
    read_as: str  # the folded text that it matched
    # that text's terms, with their spans in the entry, if matching worked them out
    terms: Sequence[Term] = ()
    spans: Sequence[Span] = ()
    origin: str = "table"
    slot: Slot = "by score"
    highlights: list[Span] | None = None  # in its text, if they are not those of `read_as`

    def costing(self, name: str, cost: float) -> None:
        self.costs += ((name, cost),)
        self.score -= cost

    @property
    def is_completion(self) -> bool:
        return NO_COMPLETION not in self.costs

    @property
    def loose_score(self) -> float:
        """Its score if it were no sound completion, which is how it compares with a guess."""
        return self.score - self.is_completion * PROFILE.no_completion


def total(costs: Costs) -> float:
    return sum(map(_AMOUNT, costs)) if costs else 0.0


def scored(
    entry: Entry, match: str, popularity: float, costs: Costs, read_as: str, origin: str = "table"
) -> Candidate:
    return Candidate(entry, match, popularity, costs, popularity - total(costs), read_as, origin=origin)


class Pool(dict[str, Candidate]):
    """Candidates by their entries' keys, each under its best score."""

    __slots__ = ("ranks",)

    def __init__(self) -> None:
        self.ranks = BitMap(optimize=False)  # of every candidate that was added

    def add(self, candidate: Candidate) -> str:
        """Return its entry's key."""
        entry = candidate.entry
        if self.setdefault(key := entry.key, candidate).score < candidate.score:
            self[key] = candidate
        if entry.rank >= 0:
            self.ranks.add(entry.rank)
        return key

    @property
    def first(self) -> Candidate:
        """The one that was found first."""
        return next(iter(self.values()))

    def best(self) -> list[Candidate]:
        """Equal scores stay in the order in which they were found, which is by rank."""
        return sorted(self.values(), key=_SCORE, reverse=True)

    def floor(self, size: int) -> float:
        """The score that a candidate must beat to be among the best `size`."""
        return self.best()[size - 1].score if len(self) >= size else -inf
