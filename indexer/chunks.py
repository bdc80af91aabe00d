"""The work on entries that other processes do. Each must import this module, so it imports little itself."""

from collections.abc import Iterable
from typing import Any

from core.index import spelling
from core.index.analysis import Chunk, Placed
from core.index.entries import parse_entry
from core.text.forms import own_words


def chunk_of(rows: Iterable[tuple[Any, ...]]) -> Chunk:
    return Chunk([Placed(parse_entry(entry), *placing) for entry, *placing in rows])


def words_in(rows: Iterable[tuple[str]]) -> dict[str, float]:
    words: dict[str, float] = {}
    for (stored,) in rows:
        entry = parse_entry(stored)
        for word in own_words(entry.searchable()):
            words.setdefault(word.text, entry.popularity)
    return {word: popularity for word, popularity in words.items() if spelling.is_spelled(word)}
