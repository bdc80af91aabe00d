"""Finding listed words and phrases in a text, by whole words."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from core.text.folding import fold
from core.text.words import Words, is_plain, split_humps, words_of


def readings_of(text: str) -> list[Words]:
    """A text's folded words, and again with camelCase split, if it has any."""
    if is_plain(text):
        return [words_of(text)]
    words = words_of(fold(text))
    return [words] if text.islower() or text.istitle() else [words, words_of(fold(split_humps(text)))]


class Phrases:
    """A set of phrases, each a tuple of words."""

    def __init__(self, phrases: Iterable[Words]) -> None:
        self._phrases = frozenset(filter(None, phrases))
        self._lengths: dict[str, set[int]] = {}
        for phrase in self._phrases:
            self._lengths.setdefault(phrase[0], set()).add(len(phrase))
        self._single = {phrase[0] for phrase in self._phrases if len(phrase) == 1}
        self._pairs = {phrase for phrase in self._phrases if len(phrase) == 2}
        self._openings = {phrase[:3] for phrase in self._phrases if len(phrase) > 2}

    @classmethod
    def folded(cls, texts: Iterable[str]) -> "Phrases":
        return cls(words_of(fold(text)) for text in texts)

    def __bool__(self) -> bool:
        return bool(self._phrases)

    def spans(self, words: Words) -> Iterator[tuple[int, int]]:
        for start, word in enumerate(words):
            for length in self._lengths.get(word, ()):
                if start + length <= len(words) and words[start : start + length] in self._phrases:
                    yield start, start + length

    def within(self, text: str) -> bool:
        for words in readings_of(text):
            # Most texts do not hold even the first three words of a listed phrase.
            cleared = (
                self._single.isdisjoint(words)
                and self._pairs.isdisjoint(pairwise(words))
                and self._openings.isdisjoint(zip(words, words[1:], words[2:], strict=False))
            )
            if not cleared and any(self.spans(words)):
                return True
        return False
