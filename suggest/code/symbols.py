"""The symbols of one view that fit one target. Posting lists give them best first, and each is then judged."""

from collections.abc import Callable
from itertools import islice, pairwise

from core.index.entries import Entry
from core.index.entry_set import EntrySet
from core.index.scan import View
from core.index.segment import Segment
from core.index.symbols import INITIALS, LETTERS, NAME, PART, PLACES, WITHIN, Symbol, bare, parts_of
from suggest.code.alignment import Aligner, Fit
from suggest.code.pool import Pool
from suggest.code.query import Target, files_of
from suggest.profile import PROFILE
from suggest.score import Candidate, Costs, scored, total

_COSTS = PROFILE.code
_LONGEST_ABBREVIATION = 40

_Judge = Callable[[Symbol], tuple[str, Fit, Costs] | None]


class SymbolFinder:
    """Adds the best matches to a pool. `typo` is what it cost to get the target from the typed text."""

    def __init__(
        self, pool: Pool, view: View, within: EntrySet, target: Target, size: int, typo: float = 0.0
    ) -> None:
        self._segment: Segment = view.segment
        self._pool, self._target, self._size, self._typo = pool, target, size, typo
        self._aligner, self._judged = Aligner(target.name), set[int]()
        self._within = within & files_of(view.segment) if target.only_files else within
        for name in target.surroundings:
            self._within = self._within & self._starting(WITHIN + name)

    def add_completions(self) -> None:
        letters = self._aligner.letters
        if self._within:
            exact = self._segment.having(NAME + letters)
            self._add(exact, self._from_the_start, -3 * _COSTS.exact_name)
            self._add(self._starting(NAME + letters), self._from_the_start, 0.0)

    def add_looser_matches(self) -> None:
        letters, words, segment = self._aligner.letters, self._aligner.words, self._segment
        if not (self._within and letters):
            return
        if len(letters) <= _LONGEST_ABBREVIATION:
            for key in (INITIALS, PART):
                self._add(self._starting(key + letters), self._abbreviated, _COSTS.abbreviation)
            holders = self._within & self._starting(PART + letters[0])
            for first, second in pairwise(letters):
                holders = holders and holders & segment.having(LETTERS + first + second)
            # Of those, the ones with every typed part as the start of a part are the likeliest.
            self._add(
                self._with_words(holders, (PART,)) if len(words) > 1 else None,
                self._abbreviated,
                _COSTS.abbreviation,
            )
            self._add(holders, self._abbreviated, _COSTS.abbreviation)
        if 1 < len(words) <= PROFILE.max_words:
            self._judged.clear()
            for keys in ((PART,), (PART, WITHIN)):
                self._add(self._with_words(self._within, keys), self._in_any_order, _COSTS.any_order)

    def _starting(self, start: str) -> EntrySet:
        return self._segment.having_start(start)

    def _with_words(self, holders: EntrySet, keys: tuple[str, ...]) -> EntrySet:
        for word in self._aligner.words:
            if holders:
                first, *others = (holders & self._starting(key + word) for key in keys)
                holders = first | others[0] if others else first
        return holders

    def _add(self, holders: EntrySet | None, judge: _Judge, least_cost: float) -> None:
        if not holders:
            return
        pool, floor = self._pool, self._pool.floor(self._size)
        for rank in islice(holders & self._within, _COSTS.max_symbols_read):
            if rank not in self._judged:
                entry = self._segment.entry(rank)
                if entry.popularity - least_cost - self._typo < floor:
                    return
                self._judged.add(rank)
                if (candidate := self._candidate(entry, judge)) and candidate.score >= floor:
                    pool.add(candidate)
                    floor = pool.floor(self._size)

    def _candidate(self, entry: Entry, judge: _Judge) -> Candidate | None:
        symbol = Symbol.of(entry.text, entry.variant, entry.data or {})
        if (around := self._surrounding_costs(symbol)) is None or not (judged := judge(symbol)):
            return None
        match, fit, costs = judged
        costs += (*around, *([("parts", fit.cost)] if fit.cost else ()))
        if self._typo:
            match, costs = "typo", (*costs, ("typo", self._typo))
        elif match == "prefix" and not fit.cost and total(around) < _COSTS.surrounding_cut:
            costs += self._exactness(symbol, is_near=not around)
        candidate = scored(entry, match, entry.popularity, costs, self._aligner.letters)
        offset = len(entry.text) - len(symbol.name)
        candidate.highlights = [(start + offset, end + offset) for start, end in fit.spans]
        return candidate

    def _exactness(self, symbol: Symbol, *, is_near: bool) -> Costs:
        """Every project has many fields named `s`, and nobody looks for them."""
        typed = self._target.name
        if not typed or (
            len(typed) <= _COSTS.short_name and symbol.kind == "field" and not self._target.surroundings
        ):
            return ()
        return (("exact name", -_COSTS.exact_name * (1 + (typed == symbol.name) + is_near)),)

    def _from_the_start(self, symbol: Symbol) -> tuple[str, Fit, Costs] | None:
        typed = self._target.name
        slips = (not symbol.name.startswith(typed)) + (not symbol.name.startswith(typed[:1]))
        costs = (("other style", slips * _COSTS.other_style),) if slips else ()
        return "prefix", self._aligner.from_the_start(parts_of(symbol.name)), costs

    def _abbreviated(self, symbol: Symbol) -> tuple[str, Fit, Costs] | None:
        if not (fit := self._aligner.abbreviated(parts_of(symbol.name))):
            return None
        is_inner = self._aligner.letters in bare(symbol.name)
        return "inner" if is_inner else "initials", fit, (("abbreviation", _COSTS.abbreviation),)

    def _in_any_order(self, symbol: Symbol) -> tuple[str, Fit, Costs] | None:
        fit = self._aligner.in_any_order(parts_of(symbol.name), symbol.surroundings)
        return ("words", fit, (("any order", _COSTS.any_order),)) if fit else None

    def _surrounding_costs(self, symbol: Symbol) -> Costs | None:
        """None unless what was typed before the name surrounds the symbol, in that order."""
        target = self._target
        if not target.surroundings:
            return ()
        around, cut = symbol.surroundings, 0
        is_far = not (around and around[-1].startswith(target.surroundings[-1]))
        for typed in reversed(target.surroundings):
            places = [at for at, name in enumerate(around) if name.startswith(typed)]
            if not places:
                return None
            at = max(places, key=lambda place: (around[place] == typed, place))
            cut, around = cut or around[at] != typed, around[:at]
        is_member = symbol.kind in ("method", "field")
        costs = {
            "surrounding cut short": cut * _COSTS.surrounding_cut,
            "surroundings left out": is_far * _COSTS.far_surrounding * (1 + is_member),
            "other separator": (target.is_path != (symbol.kind in PLACES)) * _COSTS.other_separator,
        }
        return tuple((name, cost) for name, cost in costs.items() if cost)
