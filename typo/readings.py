"""What a typed text may have meant: a beam search over its words, steered by the collection.

The work is bounded by the policy's `beam`, `choices_per_word` and `max_words`.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Literal

import regex
from msgspec import Struct
from rapidfuzz.distance import OSA

from core.index.keys import WORD
from core.policy import COSTS, GUESSING
from core.text.folding import fold
from typo.choices import Choice, Choices, is_correctable
from typo.costs import slip_cost, word_budget
from typo.layouts import in_other_layouts
from typo.vocabulary import Vocabulary

_CACHED_WORDS = 4_000
_WORD = regex.compile(f"({WORD})")

# Given a text and how rare its words are, the popularity of the best entry that it can lead to.
Prospect = Callable[[str, float], float | None]


class Reading(Struct, order=True, gc=False):
    text: str  # folded, to look up
    shown: str  # the part of it to highlight: the same, but with abbreviations as typed
    cost: float
    kind: Literal["typo", "abbreviation", "layout"]
    rarity: float = 0.0  # how unlikely its changed words are


class Speller:
    def __init__(self, vocabulary: Vocabulary, top_popularity: float) -> None:
        self._vocabulary = vocabulary
        self._top = top_popularity
        self._choices = Choices(vocabulary, top_popularity)
        self._corrections = lru_cache(_CACHED_WORDS)(self._choices.corrections)
        self._expansions = lru_cache(_CACHED_WORDS)(self._choices.expansions)
        self._splits = lru_cache(_CACHED_WORDS)(self._choices.splits)
        self._looks_wrong = lru_cache(2 * _CACHED_WORDS)(self._choices.looks_wrong)
        self._is_doubted = lru_cache(2 * _CACHED_WORDS)(vocabulary.is_doubted)

    def doubted_words(self, typed: str, best_match: str) -> list[str]:
        """The typed words that are far rarer than a neighbour. The last is read as it is completed."""
        *words, last = _words(typed) or [""]
        doubted = [last] if typed.endswith(last) and self._vocabulary.is_doubted_start(last) else []
        if typed.endswith(last) and (at := best_match.find(typed)) >= 0:
            completed = _WORD.match(best_match, at + len(typed) - len(last))
            last = completed[0] if completed else last
        return doubted + [word for word in (*words, last) if self._is_doubted(word)]

    def first_unknown(self, typed: str) -> int | None:
        """Where the first word begins that no known word starts with."""
        unknown = (word for word in _WORD.finditer(typed) if not self._vocabulary.is_start(word[0]))
        return next((word.start() for word in unknown if is_correctable(word[0])), None)

    def readings(self, raw: str, typed: str, prospect: Prospect, *, matched: bool) -> list[Reading]:
        """The most promising other readings of `typed`, which is `raw` folded."""
        end = " " if typed.endswith(" ") else ""
        switched = [fold(text) + end for text in in_other_layouts(raw)]
        found = [
            Reading(text, text, COSTS.layout, "layout") for text in switched if prospect(text, 0) is not None
        ]
        # First change only the words that look wrong. If that explains nothing, any word may be.
        found += self._search(typed, prospect, any_word=False)
        return found if found or matched else self._search(typed, prospect, any_word=True)

    def _search(self, typed: str, prospect: Prospect, *, any_word: bool) -> list[Reading]:
        gap, *parts = _WORD.split(typed)
        words, gaps = parts[::2], parts[1::2]  # gaps[i] follows words[i]
        fixed = max(len(words) - GUESSING.max_words, 0)
        head = gap + "".join(parts[: 2 * fixed])
        beams: dict[int, list[tuple[float, Reading]]] = {fixed: [(0, Reading(head, head, 0, "abbreviation"))]}
        for i in range(fixed, len(words)):
            for so_far in _best(beams.get(i, [])):
                for after, choices in self._steps(
                    words, gaps, i, any_word=any_word and so_far.kind != "typo"
                ):
                    found = self._extended(so_far, words[i], choices, gaps[after - 1], prospect)
                    beams.setdefault(after, []).extend(found)
        return _best([scored for scored in beams.get(len(words), []) if scored[1].cost])

    def _extended(
        self, so_far: Reading, word: str, choices: list[Choice], gap: str, prospect: Prospect
    ) -> Iterator[tuple[float, Reading]]:
        """The choices that lead to some entry, each with the best score that it can reach."""
        for choice in choices:
            cost, text = so_far.cost + choice.cost, f"{so_far.text}{choice.text}{gap}"
            rarity = so_far.rarity + self._top - choice.popularity
            if cost <= GUESSING.text_budget and (best := prospect(text, rarity)) is not None:
                shown = so_far.shown + (word if choice.abbreviated else choice.text) + gap
                kind = "typo" if choice.cost and not choice.abbreviated else so_far.kind
                yield best - cost, Reading(text, shown, cost, kind, rarity)

    def _steps(
        self, words: list[str], gaps: list[str], i: int, *, any_word: bool
    ) -> Iterator[tuple[int, list[Choice]]]:
        """The ways to read the word at `i`, with the index of the next word."""
        word, finished = words[i], bool(gaps[i])
        popularity = self._vocabulary.popularity(word)
        yield i + 1, [Choice(word, 0, self._top if popularity is None else popularity)]
        if not is_correctable(word):
            return
        suspect = any_word or self._looks_wrong(word, finished)
        if suspect:
            yield i + 1, self._corrections(word, finished)
        if i + 1 == len(words):
            return
        if suspect:
            yield i + 1, self._expansions(word)
        if gaps[i] == " " and is_correctable(joined := word + words[i + 1]):
            if self._vocabulary.is_start(joined):
                yield i + 2, [Choice(joined, COSTS.space, self._top)]
            elif any_word:  # the space may have come a letter early or late
                splits = self._splits(joined, bool(gaps[i + 1]))
                yield i + 2, [choice for choice in splits if not choice.text.startswith(f"{word} ")]


def reading_within(typed: str, key: str) -> Reading | None:
    """The likeliest start of a key that is within two edits of the typed text."""
    starts = (key[:length] for length in range(max(len(typed) - 2, 1), len(typed) + 3))
    for cost, text in sorted((slip_cost(typed, one), one) for one in starts if OSA.distance(typed, one) <= 2):
        if 0 < cost <= word_budget(len(typed)) and _numbers(text) == _numbers(typed):
            return Reading(text, text, cost + COSTS.unfinished, "typo")
    return None


def _words(text: str) -> list[str]:
    plain = text.replace(" ", "").isalpha()  # then splitting is far quicker than the pattern
    return text.split() if plain else _WORD.findall(text)


def _numbers(text: str) -> list[str]:
    return [word for word in _words(text) if any(map(str.isnumeric, word))]


def _best(scored: list[tuple[float, Reading]]) -> list[Reading]:
    return [reading for _, reading in sorted(scored, reverse=True)[: GUESSING.beam]]
