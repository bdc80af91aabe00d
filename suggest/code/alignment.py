"""How typed letters fit a name. Each part that they use is entered at its first letter, and the parts are in order."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from core.index.symbols import MAX_SKIP, parts_of
from core.text.words import Span, Word
from suggest.profile import PROFILE

_COSTS = PROFILE.code


class Fit(NamedTuple):
    """What the liberties cost, and the letters of the name that were typed."""

    cost: float
    spans: tuple[Span, ...]


_NO_FIT = Fit(inf, ())


class Aligner:
    """Fits one typed name to many."""

    def __init__(self, typed: str) -> None:
        parts = parts_of(typed)
        self.words = [part.text for part in parts]
        self.letters = "".join(self.words)
        self._starts: set[int] = set()  # where the typed parts start
        self._capitals: set[int] = set()
        at = 0
        for part in parts:
            self._starts.add(at)
            self._capitals.update(
                at + n for n, char in enumerate(typed[part.start : part.end]) if char.isupper()
            )
            at += len(part.text)

    def from_the_start(self, parts: Sequence[Word]) -> Fit:
        """For a name that starts with the letters."""
        left = len(self.letters)
        for number, part in enumerate(parts, 1):
            if (left := left - len(part.text)) <= 0:
                cost = _COSTS.part_after * (len(parts) - number) + _COSTS.part_cut * (left < 0)
                return Fit(cost, ((parts[0].start, part.end + left),) * bool(self.letters))
        return Fit(0.0, ())

    def abbreviated(self, parts: Sequence[Word]) -> Fit | None:
        known: dict[tuple[int, int], Fit] = {}

        def best(at: int, first: int) -> Fit:
            """Of the letters from `at` on, in the parts from `first` on."""
            if at == len(self.letters):
                return Fit(_COSTS.part_after * (len(parts) - first), ())
            if (at, first) not in known:
                found = _NO_FIT
                for number in range(first, len(parts)):
                    if parts[number].text[0] == self.letters[at]:
                        skipping = (number - first) * _COSTS.part_left_out + (
                            not at and number > 0
                        ) * _COSTS.inner
                        for end, cost, spans in self._pieces(at, parts[number]):
                            rest = best(end, number + 1)
                            if (total := skipping + cost + rest.cost) < found.cost:
                                found = Fit(total, spans + rest.spans)
                known[at, first] = found
            return known[at, first]

        return None if (fit := best(0, 0)) is _NO_FIT else fit

    def _pieces(self, at: int, part: Word) -> list[tuple[int, float, tuple[Span, ...]]]:
        """Each way to spell the part with the letters from `at` on: where they end, its cost and its spans."""
        is_unmarked = len(self._starts) > 1 and at not in self._starts and at not in self._capitals
        cost, place, has_gap = is_unmarked * _COSTS.other_parts, 0, False
        spans: tuple[Span, ...] = ((part.start, part.start + 1),)
        pieces = []
        while True:
            at += 1
            is_cut = has_gap or place + 1 < len(part.text)
            pieces.append((at, cost + is_cut * _COSTS.part_cut + has_gap * _COSTS.letters_left_out, spans))
            if at == len(self.letters):
                return pieces
            if (later := part.text.find(self.letters[at], place + 1, place + 1 + MAX_SKIP)) < 0:
                return pieces
            cost += (at in self._starts) * _COSTS.other_parts
            has_gap, place = has_gap or later > place + 1, later
            spans += ((min(part.start + place, part.end - 1), min(part.start + place + 1, part.end)),)

    def in_any_order(self, parts: Sequence[Word], surroundings: Sequence[str]) -> Fit | None:
        """Each typed part starts a part of the name, or something around it. At least one must be in the name."""
        unused, spans, cost = list(parts), [], 0.0
        for word in sorted(self.words, key=len, reverse=True):
            if part := min((one for one in unused if one.text.startswith(word)), key=_length, default=None):
                unused.remove(part)
                spans.append((part.start, min(part.start + len(word), part.end)))
                cost += _COSTS.part_cut * (word != part.text)
            elif any(one.startswith(word) for one in surroundings):
                cost += _COSTS.part_cut * (word not in surroundings) + _COSTS.far_surrounding * (
                    word != surroundings[-1]
                )
            else:
                return None
        return Fit(cost + _COSTS.part_after * len(unused), tuple(spans)) if spans else None


def _length(part: Word) -> int:
    return len(part.text)
