"""The words that one caller can see, in all segments together.

A word exists only while a visible entry holds it, and is as popular as the best such entry. So no answer depends on
another scope, on an entry that is gone, or on which segment holds an entry. The exception is a version's segment of
other public words, from its runs and from the entries that only the engine holds: that does not follow changes.
"""

import heapq
from itertools import islice

from core.index.keys import FORM, WORD
from core.index.scan import View, best_popularity, words_at_the_start
from core.index.spelling import SHORTEST_START
from typo.costs import SPELLING, word_budget
from typo.dictionary import Dictionary
from typo.slips import Near, near_words, words_with_stems

_MOST_COMPLETIONS = 300


class Vocabulary:
    """Which words exist, how popular they are, and which are near a typed one."""

    def __init__(self, views: list[View], dictionary: Dictionary) -> None:
        self._views, self.dictionary = views, dictionary
        self.top: float = best_popularity(views, WORD, True) or 0.0

    def popularity(self, word: str, *, is_open: bool = False) -> float | None:
        """With `is_open`, it is that of the best word that starts so."""
        return best_popularity(self._views, WORD + word, is_open)

    def is_start(self, start: str) -> bool:
        return self.popularity(start, is_open=True) is not None

    def words_starting(self, text: str) -> dict[int, float]:
        """The words that the text starts with: the popularity of each, by its length."""
        return words_at_the_start(self._views, WORD + text)

    def is_start_in_any_form(self, start: str) -> bool:
        return self.is_start(start) or best_popularity(self._views, FORM + start, True) is not None

    def is_doubted(self, word: str, *, is_open: bool = False) -> bool:
        """Whether it exists, and is far rarer than a word that is spelled almost so."""
        own = self.popularity(word, is_open=is_open) if len(word) >= SHORTEST_START else None
        if own is None or own + SPELLING.doubt_ratio > self.top:
            return False
        budget = min(word_budget(len(word)), self.top - own + SPELLING.doubt_margin)
        has_rival_starts = is_open and len(word) >= SPELLING.shortest_rival_start
        edits = 1 if is_open else 2
        rivals = near_words(self._views, word, has_rival_starts, budget, edits, own + SPELLING.doubt_ratio)
        return any(
            popularity - cost >= own - SPELLING.doubt_margin and not (is_start and len(text) < len(word))
            for (text, is_start), (cost, popularity) in rivals.items()
        )

    def near(self, typed: str, budget: float, *, is_open: bool = False) -> Near:
        """At least the likeliest `choices_per_word` words, and `starts_per_word` starts."""
        return near_words(self._views, typed, is_open, budget, 2)

    def inflections(self, word: str) -> list[str]:
        """The nearest in length first."""
        dictionary = self.dictionary
        alike = words_with_stems(self._views, dictionary.stems[word]) - {word}
        others = [
            one for one in alike if dictionary.are_inflections(word, one) and self.popularity(one) is not None
        ]
        return sorted(others, key=lambda other: (abs(len(other) - len(word)), other))

    def completions(self, start: str, limit: int) -> list[tuple[float, str]]:
        """The most popular words that start so, each after its popularity."""
        keys = {key for view in self._views for key in view.segment.words.keys_starting(WORD + start)}
        known = ((self.popularity(key[1:]), key[1:]) for key in sorted(keys))
        visible = ((popularity, word) for popularity, word in known if popularity is not None)
        return heapq.nlargest(limit, islice(visible, _MOST_COMPLETIONS))
