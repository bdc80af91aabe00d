"""Searches that nobody has made yet: the typed text, completed by a run of words that many people typed.

Mitra and Craswell describe the idea in "Query Auto-Completion for Rare Prefixes", CIKM 2015.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from core.index.entries import Entry
from core.index.filters import about_products
from core.index.names import facet_value
from core.index.scan import View
from core.limits import DEFAULT_SIZE
from core.safety.junk import is_junk
from core.text.folding import clean, fold
from core.text.terms import Term
from core.text.variants import singular_keys, squashed
from core.text.words import placed_words
from suggest.holders import holds
from suggest.kernel.lookup import complete
from suggest.kernel.top import Hit, Top
from suggest.overlays import Overlays, takes_searches
from suggest.profile import PROFILE
from suggest.query import Query
from suggest.score import Candidate, Costs, Suggestion, scored
from typo.choices import Choice

_SHORTEST_PART = 6
_PHRASES = (facet_value("kind", "phrase"),)


class _Word(NamedTuple):
    """What stands between two spaces of the typed text. The last one is unfinished, and may be empty."""

    shown: str
    folded: str


def with_composed(found: list[Suggestion], overlays: Overlays, query: Query) -> list[Suggestion]:
    """Composed suggestions fill the list up, after the real matches. Partial ones keep the last of its first places."""
    manifest = overlays.reader.manifest
    if query.filters and not manifest.composes_phrases:
        # With a catalogue, some product must meet the other filters.
        of_products = about_products(query.filters) if manifest.has_catalogue else ()
        if not takes_searches(tuple(one for one in query.filters if one not in of_products)):
            return found
    real = [one for one in found if one.match != "partial"]
    if len(real) >= query.size:
        return found
    partial = [one for one in found if one.match == "partial"]
    early, late = partial[: PROFILE.partial_places], partial[PROFILE.partial_places :]
    composed = list(islice(_Composer(overlays, query, real + early).candidates(), query.size - len(real)))
    before = max(DEFAULT_SIZE - len(real) - len(early), 0)
    return [*real, *composed[:before], *early, *composed[before:], *late]


class _Composer:
    """Completes one typed text from its longest ending that any run starts with, and then from shorter ones."""

    def __init__(self, overlays: Overlays, query: Query, found: Sequence[Suggestion]) -> None:
        self._overlays, self._query, self._reader = overlays, query, overlays.reader
        self._sight = sight = overlays.sight(query.scopes)
        has_runs = not self._reader.manifest.composes_phrases
        self._views = sight.runs if has_runs else sight.views((), (*query.filters, _PHRASES))
        self._dictionary = self._reader.dictionary
        self._languages = {"en", self._dictionary.language}
        typed = fold(query.text)  # It is no suggestion itself, and nor is its plural.
        texts = (typed, *(fold(one.text) for one in found))
        self._real = {key for text in texts for key in singular_keys(text, self._languages)}
        self._seen = {squashed(typed), squashed(f"{typed}s")}
        self._is_list_empty = not found

    def candidates(self) -> Iterator[Candidate]:
        shown = clean(self._query.text).split() + [""] * self._query.text[-1:].isspace()
        typed = [_Word(word, fold(word)) for word in shown]
        if not (0 < len(typed) <= PROFILE.max_words and typed[0].folded):
            return
        words, slips = self._mended(typed)
        costs = (("no completion", PROFILE.no_completion), *([("typo", slips)] if slips else ()))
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

    def _runs(self, start: str, most: int = PROFILE.runs_per_ending) -> list[Hit]:
        """Those that start so, the most popular first."""
        complete(top := Top(most), self._views, start)
        hits: list[Hit] = top.hits
        return hits

    def _has_run(self, start: str) -> bool:
        return bool(self._runs(start, 1))

    def _is_doubted(self, word: str) -> bool:
        return (
            bool(self._sight.columns.plain[Term((word,), word, " ")].is_doubted) if word.isalpha() else False
        )

    def _completed(self, words: Sequence[_Word], start: int, run: Hit, costs: Costs) -> Candidate | None:
        """The finished words stay as they were typed. None if the rest adds nothing new, or is misspelled."""
        *finished, last = words
        rest = run.text.split(" ")[len(finished) - start :]
        added = list(map(fold, rest))
        if not (added and added[0].startswith(last.folded)) or any(map(self._is_doubted, added)):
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
        data = None if self._reader.manifest.composes_phrases else {"kind": "search"}
        candidate = scored(Entry(-1, text, run.popularity, data), "composed", run.popularity, costs, read_as)
        candidate.slot = "composed"
        return candidate

    def _is_only_in_hidden_entries(self, text: str) -> bool:
        """The version still has the words and the runs of a search that was blocked or deleted since."""
        if not (self._overlays.hidden and (words := tuple(word.text for word in placed_words(fold(text))))):
            return False
        run, views = Term(words, text, " "), self._sight.everything
        return not holds(views, run) and holds([View(one.segment, one.accepted) for one in views], run)

    def _is_withdrawn(self, text: str) -> bool:
        overlays = self._overlays
        return overlays.is_withdrawn(text, self._query.scopes) and not overlays.find(text, self._query)

    def _is_in_an_entry(self, word: str) -> bool:
        return holds(self._sight.everything, Term((word,), word, " "))

    def _repeats(self, before: Sequence[_Word], added: Sequence[str]) -> bool:
        """Whether the added words say again what was typed, as `corona virus` does after `coronavirus`."""
        typed = [word.folded for word in before]
        return typed[-1] == added[0] or any(
            word in others or (len(word) >= _SHORTEST_PART and word in "".join(others))
            for some, others in ((typed, added), (added, typed))
            for word in some
            if word not in self._dictionary.stop_words
        )

    def _may_show(self, text: str) -> bool:
        """The whole text is judged, since harmless parts may make a harmful whole."""
        overlays, folded = self._overlays, fold(text)
        if (key := squashed(folded)) in self._seen:
            return False
        self._seen.add(key)
        if not self._real.isdisjoint(singular_keys(folded, self._languages)):
            return False
        if self._reader.manifest.has_catalogue and not self._sight.is_stocked(
            text, about_products(self._query.filters)
        ):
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
            if choice := self._clear_correction(words, at):
                words[at], cost = self._spelled(choice.term), cost + choice.cost
        return words, cost

    def _spelled(self, term: Term) -> _Word:
        """With its accents, if a run starts with it."""
        runs = self._runs(term.text + term.gap, 1)
        return _Word(runs[0].text.partition(" ")[0] if runs else term.text, term.text)

    def _clear_correction(self, words: Sequence[_Word], at: int) -> Choice | None:
        """An unknown word may be a name. So a correction needs a long word, or a run with a neighbouring one."""
        word, columns, is_last = words[at].folded, self._sight.columns, at == len(words) - 1
        term = Term((word,), word, "" if is_last else " ", is_open=is_last)
        is_real = self._dictionary.has(word)
        if (
            is_real
            or len(word) < PROFILE.shortest_mended_word
            or not (word.isalpha() and columns.looks_wrong(term))
        ):
            return None
        if is_last and self._has_run(word) and not columns.plain[term].is_doubted:
            return None
        slips = [
            one
            for one in columns.corrected[term, False].choices
            if one.liberty == "typo" and one.cost <= PROFILE.clear_slip
        ]
        for choice in sorted(slips, key=lambda one: one.cost - one.popularity):
            if len(choice.term.words) == 1 and not self._is_only_in_hidden_entries(choice.term.text):
                meant = choice.term.text + choice.term.gap
                follows = at > 0 and self._has_run(f"{words[at - 1].folded} {meant}")
                leads = (
                    not is_last and bool(words[at + 1].folded) and self._has_run(meant + words[at + 1].folded)
                )
                if follows or leads or (len(word) >= PROFILE.shortest_clear_word and not is_last):
                    return choice
        return None
