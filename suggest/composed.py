"""Searches that nobody has made yet: the typed text, completed by a run of words that many people typed.

Mitra and Craswell describe the idea in "Query Auto-Completion for Rare Prefixes", CIKM 2015.
"""

import heapq
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from core.index.entries import Entry
from core.index.keys import keys_in_a_row
from core.index.names import RUNS, facet_value
from core.index.postings import NOTHING, TOP_K
from core.safety.junk import is_junk
from core.text.folding import clean, fold
from core.text.languages import english_words
from core.text.terms import Term
from core.text.variants import singular_keys, squashed
from core.text.words import placed_words
from suggest.overlays import Overlays
from suggest.profile import PROFILE
from suggest.query import Query
from suggest.score import NO_COMPLETION, Candidate, Costs, scored
from suggest.stock import is_stocked
from suggest.views import View
from typo.choices import Choice

_SHORTEST_PART = 6
_PHRASES = (facet_value("kind", "phrase"),)


class _Word(NamedTuple):
    """What stands between two spaces of the typed text. The last one is unfinished, and may be empty."""

    shown: str
    folded: str


def with_composed(found: list[Candidate], overlays: Overlays, query: Query) -> list[Candidate]:
    """Composed suggestions fill the list up, after the real matches. Partial ones keep a few places, at the end."""
    real = [one for one in found if one.match != "partial"]
    partial = [one for one in found if one.match == "partial"]
    places = query.size - len(real) - min(len(partial), PROFILE.partial_places, query.size // 3)
    manifest = overlays.reader.manifest
    if places <= 0 or (query.filters and not (manifest.has_catalogue or manifest.composes_phrases)):
        return found
    composed = list(islice(_Composer(overlays, query, found).candidates(), places))
    return [*real, *composed, *partial][: query.size]


def _views_of_runs(overlays: Overlays, query: Query) -> list[View]:
    if overlays.reader.manifest.composes_phrases:
        return overlays.views(Query("", scopes=query.scopes, filters=(*query.filters, _PHRASES)))
    parts = overlays.reader.visible_segments(query.scopes)
    return [View(part.segment, part.lattices, part.visible, NOTHING, part.scopes, RUNS) for part in parts]


class _Composer:
    """Completes one typed text from its longest ending that any run starts with, and then from shorter ones."""

    def __init__(self, overlays: Overlays, query: Query, found: Sequence[Candidate]) -> None:
        self._overlays, self._query, self._reader = overlays, query, overlays.reader
        self._views = _views_of_runs(overlays, query)
        self._vocabulary = self._reader.speller.vocabulary
        self._languages = {"en", self._vocabulary.language}
        self._real = {key for one in found for key in singular_keys(fold(one.entry.text), self._languages)}
        self._seen = {squashed(fold(query.text))}  # The typed text itself is no suggestion.
        self._is_list_empty = not found

    def candidates(self) -> Iterator[Candidate]:
        shown = clean(self._query.text).split() + [""] * self._query.text[-1:].isspace()
        typed = [_Word(word, fold(word)) for word in shown]
        if not (0 < len(typed) <= PROFILE.max_words and typed[0].folded):
            return
        words, slips = self._mended(typed)
        costs = (NO_COMPLETION, *([("typo", slips)] if slips else ()))
        judged = 0
        for start in range(len(words)):
            ending = " ".join(word.folded for word in words[start:])
            if start and start == len(words) - 1 and not self._says_enough(ending):
                return
            for run in self._runs(ending):
                if (candidate := self._completed(words, start, run, costs)) and self._may_show(
                    candidate.entry.text
                ):
                    self._is_list_empty = False
                    yield candidate
                if (judged := judged + 1) == PROFILE.max_runs_read:
                    return

    def _says_enough(self, last_word: str) -> bool:
        """With no word before it, a letter says little of what comes next. In a sentence, so does a longer start."""
        if self._reader.manifest.composes_phrases:
            return self._is_list_empty and bool(last_word)
        return self._is_list_empty or len(last_word) >= PROFILE.shortest_ending

    def _runs(self, start: str) -> Iterator[Entry]:
        """Those that start so, the most popular first."""
        each = (map(view.segment.entry, islice(view.completions(start), TOP_K)) for view in self._views)
        return heapq.merge(*each, key=attrgetter("popularity"), reverse=True)

    def _has_run(self, start: str) -> bool:
        return next(self._runs(start), None) is not None

    def _completed(self, words: Sequence[_Word], start: int, run: Entry, costs: Costs) -> Candidate | None:
        """The finished words stay as they were typed. None if the rest adds nothing new, or is misspelled."""
        *finished, last = words
        rest = run.text.split(" ")[len(finished) - start :]
        added = list(map(fold, rest))
        if not (added and added[0].startswith(last.folded)) or any(map(self._vocabulary.is_doubted, added)):
            return None
        if start and (self._repeats(finished[:start], added) or len(added) > PROFILE.most_added_words):
            return None
        if self._is_only_in_hidden_entries(run.text) or self._is_withdrawn(run.text):
            return None
        # By itself, a word of some entry adds nothing to that entry.
        if not finished and len(added) == 1 and self._is_in_an_entry(added[0]):
            return None
        if last.shown.istitle() and rest[0].startswith(last.shown.lower()):
            rest[0] = last.shown + rest[0][len(last.shown) :]
        text = " ".join([*(word.shown for word in finished), *rest])
        costs += (("words before the ending", PROFILE.no_completion * start),) if start else ()
        read_as = " ".join(word.folded for word in words)
        candidate = scored(Entry(-1, text, run.popularity), "composed", run.popularity, costs, read_as)
        candidate.slot = "composed"
        return candidate

    def _is_only_in_hidden_entries(self, text: str) -> bool:
        """The version still has the words and the runs of a search that was blocked or deleted since."""
        hidden = self._overlays.hidden
        if not (hidden and (words := [word.text for word in placed_words(fold(text))])):
            return False
        keys = keys_in_a_row(words, is_open=False)
        views = self._overlays.views(Query("", scopes=self._query.scopes))
        each = [(view, view.segment.words.under_all(keys)) for view in views]
        if any(view.allowed(holders) for view, holders in each):
            return False
        return any(holders if view.accepted is None else holders & view.accepted for view, holders in each)

    def _is_withdrawn(self, text: str) -> bool:
        overlays = self._overlays
        return overlays.is_withdrawn(text, self._query.scopes) and not overlays.find(text, self._query)

    def _is_in_an_entry(self, word: str) -> bool:
        return any(view.allowed(view.holding([Term((word,), word, " ")])) for view in self._views)

    def _repeats(self, before: Sequence[_Word], added: Sequence[str]) -> bool:
        """Whether the added words say again what was typed, as `corona virus` does after `coronavirus`."""
        typed = [word.folded for word in before]
        return typed[-1] == added[0] or any(
            word in others or (len(word) >= _SHORTEST_PART and word in "".join(others))
            for some, others in ((typed, added), (added, typed))
            for word in some
            if not self._vocabulary.is_stop_word(word)
        )

    def _may_show(self, text: str) -> bool:
        """The whole text is judged, since harmless parts may make a harmful whole."""
        overlays, folded = self._overlays, fold(text)
        if (key := squashed(folded)) in self._seen:
            return False
        self._seen.add(key)
        if self._real and not self._real.isdisjoint(singular_keys(folded, self._languages)):
            return False
        if self._reader.manifest.has_catalogue and not is_stocked(overlays.views(self._query), text):
            return False
        if overlays.rules.blocks_text(text) or overlays.hidden_entry(text):
            return False
        if self._is_withdrawn(text):
            return False
        return not (is_junk(text) or self._reader.screen.objection(text))

    def _mended(self, typed: Sequence[_Word]) -> tuple[list[_Word], float]:
        """The words with each clear typo mended, and what those slips cost."""
        words, cost = list(typed), 0.0
        for at in range(len(words)):
            if (choice := self._clear_correction(words, at)) and choice.term:
                words[at], cost = self._spelled(choice.term), cost + choice.cost
        return words, cost

    def _spelled(self, term: Term) -> _Word:
        """With its accents, if a run starts with it."""
        run = next(self._runs(term.text + term.gap), None)
        return _Word(run.text.partition(" ")[0] if run else term.text, term.text)

    def _clear_correction(self, words: Sequence[_Word], at: int) -> Choice | None:
        """An unknown word may be a name. So a correction needs a long word, or a run with a neighbouring one."""
        word, speller, is_last = words[at].folded, self._reader.speller, at == len(words) - 1
        term = Term((word,), word, "" if is_last else " ", is_open=is_last)
        is_real = self._vocabulary.is_real(word) or word in english_words()
        if (
            is_real
            or len(word) < PROFILE.shortest_mended_word
            or not (word.isalpha() and speller.looks_wrong(term))
        ):
            return None
        if is_last and self._has_run(word) and not speller.is_doubted_start(word):
            return None
        slips = [one for one in speller.corrections(term, False) if one.cost <= PROFILE.clear_slip]
        for choice in sorted(slips, key=lambda one: one.cost - one.popularity):
            if (
                choice.term
                and len(choice.term.words) == 1
                and not self._is_only_in_hidden_entries(choice.term.text)
            ):
                meant = choice.term.text + choice.term.gap
                follows = at > 0 and self._has_run(f"{words[at - 1].folded} {meant}")
                leads = (
                    not is_last and bool(words[at + 1].folded) and self._has_run(meant + words[at + 1].folded)
                )
                if follows or leads or (len(word) >= PROFILE.shortest_clear_word and not is_last):
                    return choice
        return None
