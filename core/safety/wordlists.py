"""The lists in `lists/`, and finding their words in a text."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any, Literal, NamedTuple, get_args

import regex

from core.text.folding import identity
from core.text.phrases import Phrases
from core.text.words import Words, words_of

HowOften = Literal["always", "usually", "sometimes", "rarely"]

_UNSPACED_RUN = regex.compile(r"(?P<katakana>[\p{Katakana}ー])|(?P<hiragana>\p{Hiragana})|(?P<thai>\p{Thai})")
_SHORT_IN_A_RUN = 3  # a listed word of so few kana or Thai letters turns up inside many others


class Listing(NamedTuple):
    """What one language's list says of a word."""

    language: str
    how_often: HowOften
    innocent: frozenset[str] = frozenset()  # the neighbours that show its ordinary meaning


class Hit(NamedTuple):
    """A listed word or phrase among a text's words."""

    start: int
    end: int
    listing: Listing


class WordLists:
    """All the languages' offensive words, and the neighbours that decide the doubtful ones."""

    def __init__(self) -> None:
        tables = read_toml("english") | read_toml("other_languages")
        self.neighbours = {name: _items(listing) for name, listing in tables.pop("neighbours").items()}
        self.homographs = {name: _items(listing) for name, listing in tables.pop("homographs").items()}
        self.ordinary = _items(tables.pop("phrases")["ordinary"])
        self._listings: dict[Words, list[Listing]] = defaultdict(list)
        self._stems: dict[str, Listing] = {}
        for language, table in tables.items():
            for how_often in get_args(HowOften):
                entries = table.get(how_often, "")
                with_neighbours = entries if isinstance(entries, dict) else dict.fromkeys(_items(entries), "")
                for entry, innocent in with_neighbours.items():
                    self._add(entry, Listing(language, how_often, _items(innocent)))
        self._phrases = Phrases(self._listings)
        self.phrases = self._listings.keys()
        self._any_stem = tuple(self._stems)
        english = (words for words, some in self._listings.items() if some[0].language == "en")
        self.english = {words[0] for words in english if len(words) == 1}
        self.english.update(stem for stem, listing in self._stems.items() if listing.language == "en")

    def hits(self, words: Words) -> Iterator[Hit]:
        for start, end in self._phrases.spans(words):
            if not _inside_a_word(words, start, end):
                yield from (Hit(start, end, listing) for listing in self._listings[words[start:end]])
        for at, word in enumerate(words):
            if word.startswith(self._any_stem):
                yield from (
                    Hit(at, at + 1, one) for stem, one in self._stems.items() if word.startswith(stem)
                )

    def _add(self, entry: str, listing: Listing) -> None:
        if entry.endswith("*"):
            self._stems[entry[:-1]] = listing
            return
        *first, last = words_of(identity(entry))
        plural = last + ("es" if last.endswith(("s", "ch", "x")) else "s")
        for form in (last, plural) if listing.language == "en" else (last,):
            self._listings[*first, form].append(listing)


@cache
def word_lists() -> WordLists:
    return WordLists()


def read_toml(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / f"lists/{name}.toml").read_text("utf-8"))


def _items(listing: str) -> frozenset[str]:
    return frozenset(filter(None, map(str.strip, listing.split(","))))


def _inside_a_word(words: Words, start: int, end: int) -> bool:
    """Whether a short hit has letters of its own unspaced script beside it, as アナル has in アナルシー."""
    script = _UNSPACED_RUN.match(words[start])
    if not script or end - start > _SHORT_IN_A_RUN:
        return False
    beside = (*words[max(start - 1, 0) : start], *words[end : end + 1])
    return any(
        (other := _UNSPACED_RUN.match(word)) and other.lastgroup == script.lastgroup for word in beside
    )
