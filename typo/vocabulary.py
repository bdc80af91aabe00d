"""The words that one caller can see, in all segments together.

A word exists only while a visible entry holds it, and is as popular as the best such entry. So no answer depends on
another scope, on an entry that is gone, or on which segment holds an entry.
"""

import heapq
from collections.abc import Collection
from itertools import islice
from math import inf

from core.index.keys import FORM, WORD
from core.index.scan import View, best_popularity
from core.index.spelling import SHORTEST_START
from core.text.stems import stemming_languages, stems
from typo.costs import SPELLING, word_budget
from typo.dictionary import Dictionary
from typo.slips import near_words, words_with_stems

_MOST_COMPLETIONS = 300


class Vocabulary:
    """Which words exist, how popular they are, and which are near a typed one."""

    def __init__(self, views: list[View], dictionary: Dictionary) -> None:
        self._views, self.dictionary = views, dictionary
        self.top: float = best_popularity(views, WORD, True) or 0.0

    def popularity(self, word: str, *, is_open: bool = False) -> float | None:
        """With `is_open`, it is that of the best word that starts so."""
        popularity: float | None = best_popularity(self._views, WORD + word, is_open)
        return popularity

    def is_start(self, start: str) -> bool:
        return self.popularity(start, is_open=True) is not None

    def is_start_in_any_form(self, start: str) -> bool:
        return self.is_start(start) or best_popularity(self._views, FORM + start, True) is not None

    def is_doubted(self, word: str, *, is_open: bool = False) -> bool:
        """Whether it exists, and is far rarer than a word that is spelled almost so."""
        own = self.popularity(word, is_open=is_open) if len(word) >= SHORTEST_START else None
        if own is None or own + SPELLING.doubt_ratio > self.top:
            return False
        budget = min(word_budget(len(word)), self.top - own + SPELLING.doubt_margin)
        has_rival_starts = is_open and len(word) >= SPELLING.shortest_rival_start
        rivals = near_words(self._views, word, has_rival_starts, budget, own + SPELLING.doubt_ratio)
        return any(
            popularity - cost >= own - SPELLING.doubt_margin and not (is_start and len(text) < len(word))
            for (text, is_start), (cost, popularity) in rivals.items()
        )

    def near(
        self, typed: str, budget: float, *, is_open: bool = False, least: float = -inf
    ) -> dict[tuple[str, bool], tuple[float, float]]:
        """By a word or a start, and whether it is a start: the cost of the slip, and its popularity."""
        found: dict[tuple[str, bool], tuple[float, float]] = near_words(
            self._views, typed, is_open, budget, least
        )
        return found

    def inflections(self, word: str) -> list[str]:
        """The other words with the same stem, the nearest in length first."""
        own = stems(word, self._languages_of(word))
        others = [
            other
            for other in words_with_stems(self._views, own)
            if other != word
            and self.popularity(other) is not None
            and own & stems(other, self._languages_of(other))
        ]
        return sorted(others, key=lambda other: (abs(len(other) - len(word)), other))

    def completions(self, start: str, limit: int) -> list[tuple[float, str]]:
        """The most popular words that start so, each after its popularity."""
        keys = {key for view in self._views for key in view.segment.words.keys_starting(WORD + start)}
        known = ((self.popularity(key[1:]), key[1:]) for key in sorted(keys))
        visible = ((popularity, word) for popularity, word in known if popularity is not None)
        return heapq.nlargest(limit, islice(visible, _MOST_COMPLETIONS))

    def _languages_of(self, word: str) -> Collection[str]:
        """A word of the dictionary is in no other language. In Portuguese, `chair` would be a form of `chaos`."""
        possible = stemming_languages(word)
        is_real = len(possible) > 1 and self.dictionary.has(word)
        return {"en", self.dictionary.language}.intersection(possible) if is_real else possible
