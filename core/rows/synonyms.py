"""A collection's synonyms become aliases of the entries that hold them."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import regex

from core.errors import ForetypeError
from core.lists import read_list
from core.rows.cells import MAX_ELEMENTS
from core.text.folding import fold
from core.text.words import placed_words

MAX_VARIANTS = 8


class Synonyms:
    """Which phrases people type for which."""

    def __init__(self, lines: list[str]) -> None:
        """`a, b, c` makes each find the others. `a => b` makes typing `a` find `b` only."""
        self.lines = lines
        self._typed_as: dict[str, list[str]] = defaultdict(list)
        for line in lines:
            left, arrow, right = line.partition("=>")
            typed = _phrases(left)
            for held in _phrases(right) if arrow else typed:
                self._typed_as[_from_word_to_word(held)] += (other for other in typed if other != held)
        self._longest = max((len(placed_words(phrase)) for phrase in self._typed_as), default=0)

    @classmethod
    def read(cls, path: Path | None) -> "Synonyms":
        lines = read_list(path) if path else []
        for line in lines:
            if len(_phrases(line.replace("=>", ","))) < 2:
                raise ForetypeError(f"{path}: {line!r} has no synonym. Write a line like `nyc, new york`.")
        return cls(lines)

    def with_variants(self, text: str, aliases: Iterable[str]) -> list[str]:
        """All of an entry's aliases."""
        return list(dict.fromkeys([*aliases, *self._variants(text)]))[:MAX_ELEMENTS]

    def _variants(self, text: str) -> list[str]:
        """The text with one phrase replaced by a synonym, in each possible way."""
        if not self._longest:
            return []
        folded = fold(text)
        spans = [(word.start, word.end) for word in placed_words(folded)]
        found = (
            folded[:start] + other + folded[end:]
            for i, (start, _) in enumerate(spans)
            for _, end in spans[i : i + self._longest]
            for other in self._typed_as.get(folded[start:end], ())
        )
        return list(dict.fromkeys(found))[:MAX_VARIANTS]


def _phrases(text: str) -> list[str]:
    return [phrase for part in regex.split(r"[,;\t]", text) if (phrase := fold(part.strip().strip('"')))]


def _from_word_to_word(phrase: str) -> str:
    """`u.s.` is found as `u.s`."""
    words = placed_words(phrase)
    return phrase[words[0].start : words[-1].end] if words else phrase
