"""Which typed words look wrong, and what they may have been meant as."""

import heapq
from functools import partial
from math import inf
from weakref import proxy

from msgspec.structs import replace

from core.cache import Memo
from core.text.terms import Term
from core.text.words import Words
from typo.choices import Choice
from typo.costs import SPELLING, slip_cost, word_budget
from typo.forms import forms_in, respelled
from typo.vocabulary import SHORTEST_START, Vocabulary

_SPLITS = 3
_TERM_BYTES = 300
_NEAR_BYTES = 150
_SHORTEST_BESIDE_A_NUMBER = 5  # Shorter letters there are a model's name or a unit.

Near = tuple[str, float, float]  # a word, the cost of the slip that hides it, and its popularity


class Speller:
    """Offers the choices that one vocabulary allows."""

    def __init__(self, vocabulary: Vocabulary, top_popularity: float) -> None:
        self.vocabulary, self._top = vocabulary, top_popularity
        # With bound methods it would be in a cycle, and outlast its version until a rare full collection.
        own, kind = proxy(self), type(self)
        self.looks_wrong = Memo(partial(kind._looks_wrong, own), lambda _: _TERM_BYTES).__getitem__
        self.neighbours = Memo(partial(kind._neighbours, own), _size_of).__getitem__
        self.remembered_forms = Memo(partial(kind.forms, own), _size_of).__getitem__
        self._corrected: Memo[tuple[Term, bool], list[Choice]] = Memo(
            lambda key: own._corrections(*key), _size_of
        )
        # A word has the same ones while it is being typed and once it is finished.
        self._near_words = Memo(
            partial(kind._find_near_words, own), lambda near: _NEAR_BYTES * len(near)
        ).__getitem__
        self.is_doubted_start = Memo(vocabulary.is_doubted_start).__getitem__
        self.is_doubted = Memo(vocabulary.is_doubted).__getitem__

    def corrections(self, term: Term, is_lone: bool) -> list[Choice]:
        """Other spellings of its word. `is_lone` says that nothing else was typed."""
        return self._corrected[term, is_lone]

    def moved_spaces(self, term: Term, following: Term) -> list[Choice]:
        """A space may have come a letter early or late, or inside a misspelled word."""
        if not (term.is_one_word and following.is_one_word and term.gap == " ") or self._is_small_word(term):
            return []
        joined = replace(
            following, words=(term.text + following.text,), text=term.text + following.text, spelling=""
        )
        return [
            replace(one, width=2, cost=one.cost + SPELLING.form)
            for one in self.corrections(joined, True)
            if one.term and one.term.words[0] != term.text
        ]

    def expansions(self, term: Term) -> list[Choice]:
        """The most popular words that an abbreviation may stand for."""
        found = self.vocabulary.completions(term.text, SPELLING.beam) if term.is_one_word else []
        return [Choice(term.replaced(word), SPELLING.abbreviation, "abbreviation", p) for p, word in found]

    def is_start(self, start: str) -> bool:
        return self.vocabulary.is_start(start)

    def forms(self, term: Term) -> list[Choice]:
        """Its other forms, among the entries' own words and among their forms."""
        return [*respelled(term), *forms_in(self.vocabulary, term, self.is_start)]

    def _looks_wrong(self, term: Term) -> bool:
        """Whether its word is unknown, or far rarer than a near neighbour."""
        if (at := _correctable(term)) is None or self._is_small_word(term):
            return False
        word, vocabulary = term.words[at], self.vocabulary
        if not (term.is_open and at == len(term.words) - 1):
            return vocabulary.popularity(word) is None or vocabulary.is_doubted(word)
        if not vocabulary.is_start(word) or vocabulary.is_doubted_start(word):
            return True
        likeliest = vocabulary.completions(word, 1) if len(word) >= SHORTEST_START else []
        return any(vocabulary.is_doubted(whole) for _, whole in likeliest)

    def _is_small_word(self, term: Term) -> bool:
        """A collection may lack `the` and `not`, but whoever types them means them."""
        return self.vocabulary.is_stop_word(term.text)

    def _corrections(self, term: Term, is_lone: bool) -> list[Choice]:
        if (at := _correctable(term)) is None or self._is_small_word(term):
            return []
        typed, vocabulary = term.words[at], self.vocabulary
        is_open = term.is_open and at == len(term.words) - 1
        is_doubted = self.is_doubted(typed)
        is_lone = is_lone and not is_doubted  # Then the collection itself bears a correction out.
        budget = word_budget(len(typed), is_lone=is_lone)
        is_plausible = is_lone and len(typed) <= SPELLING.short_word and vocabulary.is_real(typed)
        if is_plausible:
            budget = min(budget, SPELLING.lone_real_budget)

        choices = [
            Choice(_mended(term, at, word, False), cost, "typo", p)
            for word, cost, p in self._near_words(typed)
            if cost <= budget
        ]
        if is_open and len(typed) >= (SPELLING.shortest_lone_start if is_lone else SHORTEST_START):
            for start, cost, p in self._likeliest(typed, is_word=False):
                if cost <= budget:
                    choices.append(
                        Choice(_mended(term, at, start, True), cost + SPELLING.unfinished, "typo", p)
                    )
        if term.is_one_word and not (is_doubted or is_plausible):
            choices += (one for one in self._splits(term) if one.cost <= budget + SPELLING.space)
        return choices

    def _neighbours(self, term: Term) -> list[Choice]:
        """The corrections of one edit, which are far quicker to find than all."""
        near = self.vocabulary.neighbours(term.text) if term.is_one_word else []
        return [Choice(term.replaced(word), slip_cost(term.text, word), "typo") for word in near]

    def corrections_if_suspect(self, term: Term, *, is_lone: bool) -> list[Choice]:
        return self.corrections(term, is_lone) if self.looks_wrong(term) else []

    def _without_ending(self, typed: str) -> list[Near]:
        """The words that make up over half of the typed one, from its start."""
        starts = (typed[:length] for length in range(max(len(typed) // 2 + 1, 4), len(typed) - 1))
        return [
            (word, SPELLING.wrong_ending, p)
            for word in starts
            if (p := self.vocabulary.popularity(word)) is not None
        ]

    def _find_near_words(self, typed: str) -> list[Near]:
        return self._likeliest(typed, is_word=True) + self._without_ending(typed)

    def _likeliest(self, typed: str, *, is_word: bool) -> list[Near]:
        """Whole words, or else starts of words."""
        vocabulary = self.vocabulary
        near = vocabulary.near_words(typed) if is_word else vocabulary.near_starts(typed)
        # What was meant by a doubted word is more popular than it.
        least = (vocabulary.popularity(typed) or 0) if self.is_doubted(typed) else -inf
        popularity = vocabulary.popularity if is_word else vocabulary.start_popularity
        doubted = self.is_doubted if is_word else self.is_doubted_start
        # Exact costs are dear, so only the candidates that look best by their number of edits get one.
        rough = sorted(
            (edits * SPELLING.neighbouring_key - p, word, p)
            for word, edits in near
            if (p := popularity(word)) is not None and p > least
        )
        limit = SPELLING.choices_per_word if is_word else SPELLING.choices_per_word // 3
        return [
            (word, slip_cost(typed, word) + doubted(word) * SPELLING.doubted_word, p)
            for _, word, p in rough[:limit]
        ]

    def _splits(self, term: Term) -> list[Choice]:
        """The likeliest ways to put missing spaces back into its word."""
        typed, vocabulary = term.words[0], self.vocabulary
        if len(typed) > SPELLING.max_word_chars:
            return []
        # For each place in the word: the ways to get there, each as its popularity less its cost, and its words.
        best: dict[int, list[tuple[float, Words]]] = {0: [(self._top + SPELLING.space, ())]}
        for start in range(len(typed)):
            heads = heapq.nlargest(_SPLITS, best.get(start, ()))
            for end in range(start + 1, len(typed) + 1 if heads else 0):
                if not vocabulary.is_start(word := typed[start:end]):
                    break
                popularity = vocabulary.popularity(word)
                if popularity is None and term.is_open and end == len(typed) and len(word) >= SHORTEST_START:
                    popularity = vocabulary.start_popularity(word)
                if popularity is not None:
                    step = popularity - self._top - SPELLING.space
                    best.setdefault(end, []).extend((score + step, (*words, word)) for score, words in heads)
        splits = heapq.nlargest(_SPLITS, (one for one in best.get(len(typed), ()) if len(one[1]) > 1))
        return [
            Choice(
                term.replaced(*words, is_open=term.is_open),
                cost := SPELLING.space * (len(words) - 1),
                "typo",
                score + cost,
            )
            for score, words in splits
        ]


def _size_of(choices: list[Choice]) -> int:
    return _TERM_BYTES * (1 + len(choices))


def _mended(term: Term, at: int, word: str, is_open: bool) -> Term:
    """The term with another word in the place of one."""
    words = (*term.words[:at], word, *term.words[at + 1 :])
    is_open = is_open if at == len(words) - 1 else term.is_open
    return Term(
        words, term.text.replace(term.words[at], word, 1), term.gap or ("" if is_open else " "), is_open
    )


def _correctable(term: Term) -> int | None:
    """Which of its words may be misspelled. A number never is."""
    if term.is_one_word:
        return 0 if len(term.text) <= SPELLING.max_word_chars else None
    longest = max(term.words, key=len)
    is_a_word = longest.isalpha() and _SHORTEST_BESIDE_A_NUMBER <= len(longest) <= SPELLING.max_word_chars
    return term.words.index(longest) if is_a_word else None
