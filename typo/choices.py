"""What one typed word may stand for, before its context is known."""

import heapq

from msgspec import Struct
from msgspec.structs import replace

from core.policy import COSTS, GUESSING
from typo.costs import slip_cost, word_budget
from typo.vocabulary import SHORTEST_START, Vocabulary

_SPLITS = 3


class Choice(Struct, gc=False):
    text: str
    cost: float
    popularity: float
    abbreviated: bool = False


def is_correctable(word: str) -> bool:
    """Numbers are never corrected, nor the model names and versions that hold them."""
    return len(word) <= GUESSING.max_word_chars and not any(map(str.isnumeric, word))


class Choices:
    def __init__(self, vocabulary: Vocabulary, top_popularity: float) -> None:
        self._vocabulary = vocabulary
        self._top = top_popularity

    def looks_wrong(self, word: str, finished: bool) -> bool:
        vocabulary = self._vocabulary
        if finished:
            return vocabulary.popularity(word) is None or vocabulary.is_doubted(word)
        if not vocabulary.is_start(word) or vocabulary.is_doubted_start(word):
            return True
        return len(word) >= SHORTEST_START and vocabulary.is_doubted(vocabulary.completions(word, 1)[0][1])

    def corrections(self, typed: str, finished: bool) -> list[Choice]:
        """Other spellings. For an unfinished word, those that are whole words end in a space."""
        vocabulary = self._vocabulary
        end = "" if finished else " "
        choices = self._likeliest(typed, vocabulary.near_words(typed), whole=True) + self._stems(typed)
        choices = [replace(choice, text=choice.text + end) for choice in choices]
        if not finished and len(typed) >= SHORTEST_START:
            starts = self._likeliest(typed, vocabulary.near_starts(typed), whole=False)
            choices += (replace(choice, cost=choice.cost + COSTS.unfinished) for choice in starts)
        return choices + self.splits(typed, finished)

    def _stems(self, typed: str) -> list[Choice]:
        """The words that make up over half of the typed one, from its start."""
        stems = (typed[:length] for length in range(max(len(typed) // 2 + 1, 4), len(typed) - 1))
        found = ((stem, self._vocabulary.popularity(stem)) for stem in stems)
        return [
            Choice(stem, COSTS.wrong_ending, popularity)
            for stem, popularity in found
            if popularity is not None
        ]

    def expansions(self, typed: str) -> list[Choice]:
        found = self._vocabulary.completions(typed, 2 * GUESSING.choices_per_word)
        return [
            Choice(word, COSTS.abbreviation, popularity, True) for popularity, word in found if word != typed
        ]

    def splits(self, typed: str, finished: bool) -> list[Choice]:
        """The likeliest ways to put missing spaces back."""
        best: dict[int, list[Choice]] = {0: [Choice("", -COSTS.space, self._top)]}
        for start in range(len(typed)):
            heads = heapq.nlargest(_SPLITS, best.get(start, ()), key=_promise)
            for end in range(start + 1, len(typed) + 1 if heads else 0):
                word = typed[start:end]
                if not self._vocabulary.is_start(word):
                    break
                popularity = self._vocabulary.popularity(word)
                if popularity is None and end == len(typed) and not finished:
                    popularity = (
                        self._vocabulary.start_popularity(word) if len(word) >= SHORTEST_START else None
                    )
                if popularity is not None:
                    best.setdefault(end, []).extend(
                        Choice(
                            f"{head.text} {word}".lstrip(),
                            head.cost + COSTS.space,
                            head.popularity + popularity - self._top,
                        )
                        for head in heads
                    )
        return heapq.nlargest(
            _SPLITS, (choice for choice in best.get(len(typed), ()) if choice.cost), key=_promise
        )

    def _likeliest(self, typed: str, near: list[tuple[str, int]], *, whole: bool) -> list[Choice]:
        vocabulary = self._vocabulary
        popularity = vocabulary.popularity if whole else vocabulary.start_popularity
        doubted = vocabulary.is_doubted if whole else vocabulary.is_doubted_start
        # Exact costs are dear, so only the candidates that look best by their number of edits get one.
        rough = sorted(
            (edits * COSTS.neighbouring_key - p, word, p)
            for word, edits in near
            if (p := popularity(word)) is not None
        )
        limit = GUESSING.choices_per_word if whole else GUESSING.choices_per_word // 3
        budget = word_budget(len(typed))
        return [
            Choice(word, cost + doubted(word) * COSTS.doubted_word, p)
            for _, word, p in rough[:limit]
            if (cost := slip_cost(typed, word)) <= budget
        ]


def _promise(choice: Choice) -> tuple[float, str]:
    return choice.popularity - choice.cost, choice.text
