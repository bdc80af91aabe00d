"""The words of private rows, as one caller may see them.

The sections are those of a vocabulary, but a record lists the numbers of the scopes that hold the word,
and then its popularity in each, the highest first. Nothing is capped or summed across scopes, so what
other scopes hold changes no answer.
"""

from array import array
from collections.abc import Container, Iterable, Sequence

from core.index.store import Section
from typo.vocabulary import SHORTEST_START, Vocabulary


class ScopedVocabulary(Vocabulary):
    def __init__(self, sections: Sequence[Section], scopes: Container[int]) -> None:
        super().__init__(*sections)
        self._scopes = scopes

    def is_start(self, start: str) -> bool:
        return len(start) < SHORTEST_START or self.start_popularity(start) is not None

    def completions(self, start: str, limit: int) -> list[tuple[float, str]]:
        """A shorter start would read too much of every scope."""
        return super().completions(start, limit) if len(start) >= SHORTEST_START else []

    def _known(self, indexed: set[str]) -> Iterable[str]:
        return (word for word in indexed if self.popularity(word) is not None)

    def _popularity(self, record: bytes) -> float | None:
        numbers = array("I", record[: len(record) // 2])
        if (best := next(filter(self._scopes.__contains__, numbers), None)) is None:
            return None
        return memoryview(record).cast("f")[len(numbers) + numbers.index(best)]

    def _doubt(self, record: bytes | None) -> bool:
        return False


def record(holders: Iterable[tuple[int, float]]) -> bytes:
    numbers, popularities = zip(*holders, strict=True)
    return array("I", numbers).tobytes() + array("f", popularities).tobytes()
