"""Finding listed words and phrases in a text, by whole words."""

from collections import Counter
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
        self._phrases: Counter[Words] = Counter()  # Several spellings may give one phrase.
        # These may also know of phrases that were removed.
        self._lengths: dict[str, frozenset[int]] = {}
        self._single: set[str] = set()
        self._pairs: set[Words] = set()
        self._openings: set[Words] = set()
        self._add(phrases)

    def changed(self, added: Iterable[Words], removed: Iterable[Words]) -> "Phrases":
        """A copy with those changes. That is far quicker than starting anew."""
        other = Phrases(())
        vars(other).update({name: value.copy() for name, value in vars(self).items()})
        other._add(added)
        for phrase in filter(None, removed):
            other._phrases[phrase] -= 1
            if other._phrases[phrase] <= 0:
                del other._phrases[phrase]
        return other

    def _add(self, phrases: Iterable[Words]) -> None:
        for phrase in filter(None, phrases):
            self._phrases[phrase] += 1
            self._lengths[phrase[0]] = self._lengths.get(phrase[0], frozenset()) | {len(phrase)}
            if len(phrase) == 1:
                self._single.add(phrase[0])
            else:
                (self._pairs if len(phrase) == 2 else self._openings).add(phrase[:3])

    @classmethod
    def folded(cls, texts: Iterable[str]) -> "Phrases":
        return cls(words_of(fold(text)) for text in texts)

    def __bool__(self) -> bool:
        return bool(self._phrases)

    def starts_with(self, word: str) -> bool:
        """Whether some phrase may."""
        return word in self._lengths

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
