"""The words of private entries, as one caller may see them."""

from collections.abc import Iterable

from core.index.keys import keys_in_a_row
from core.index.postings import Bitmap
from core.index.segment import Segment
from typo.vocabulary import Vocabulary


class PrivateVocabulary(Vocabulary):
    """A word exists only if an entry of the caller's holds it, and is as popular as the best such entry.

    The stored index of near words has no cap and no popularities. So what other scopes hold changes no answer.
    """

    def __init__(self, segment: Segment, visible: Bitmap) -> None:
        super().__init__(segment.store)
        self._segment, self._visible = segment, visible

    def popularity(self, word: str) -> float | None:
        return self._best(word, is_open=False)

    def start_popularity(self, start: str) -> float | None:
        return self._best(start, is_open=True)

    def is_start(self, start: str) -> bool:
        return self._best(start, is_open=True) is not None

    def _known(self, indexed: set[str]) -> Iterable[str]:
        return (word for word in indexed if self.popularity(word) is not None)

    def _best(self, word: str, *, is_open: bool) -> float | None:
        [key] = keys_in_a_row([word], is_open=is_open)
        holders = self._segment.words.starting(key) & self._visible
        return self._segment.popularity(holders.min()) if holders else None
