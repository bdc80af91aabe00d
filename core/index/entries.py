"""What a version holds."""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from hashlib import blake2b
from typing import Any

import msgspec
from msgspec import Raw, Struct

from core.index.names import SEARCHED
from core.text.folding import Folded, identity
from core.text.forms import other_forms, own_words
from core.text.numbers import has_digit
from core.text.words import Word, is_plain

# Popularities are held within these. Ranks stay exact.
NEVER, LARGEST = -30.0, 60.0
POPULARITY_DIGITS = 9  # They tell apart any two counts below a billion.

# Such an id is of our own making: it names a file of code, or a phrase in one scope.
DERIVED = "\t"

_NUMBER = re.compile(r"0*([0-9]+)")
_parse_words = msgspec.json.Decoder(list[Word]).decode
_NO_WORDS = Raw(b"null")
NO_FORMS = Raw(b"[]")  # as `stored_words`, for an entry that has only its own words


class Entry(Struct, array_like=True, gc=False):
    """One suggestion, in one ranked list. It is stored as a JSON array of its fields."""

    rank: int  # its number in its segment or in the engine, where 0 is the most popular
    text: str
    popularity: float  # the natural logarithm of the count
    data: dict[str, Any] | None = None
    aliases: list[str] | None = None
    variant: str = ""  # only in code, where it tells apart the definitions of one name
    facets: list[str] = []  # each like `kind:class`
    row_id: str = ""
    stored_words: Raw = _NO_WORDS  # as `words_as_json` gives them, if they are known.

    @property
    def id(self) -> str:
        """What a put or a delete names. The entries that come from one row share it."""
        return self.row_id or identity(self.text)

    @property
    def key(self) -> str:
        """It tells suggestions apart, and is the same in every version, locale and scope."""
        text = self.text  # which is clean already
        name = text.lower() if text.isascii() else identity(text)
        return f"{name}\n{self.row_id}" if self.row_id and self.row_id[0] != DERIVED else name + self.variant

    @property
    def reference(self) -> str | None:
        """It tells apart two products with one title, and does not give their ids away. None if it has no id."""
        return digest_of(key.encode()).hex() if "\n" in (key := self.key) and not self.variant else None

    def searchable(self) -> Folded:
        return searchable(self.text, self.aliases or [], self.facets)

    @property
    def has_stored_words(self) -> bool:
        return self.stored_words != _NO_WORDS

    def words_and_forms(self, text: Folded) -> list[Word]:
        """`text` is what `searchable` gave."""
        if self.has_stored_words:
            return _parse_words(self.stored_words) or own_words(text)
        return (words := own_words(text)) + other_forms(text, words)


parse_entry = msgspec.json.Decoder(Entry).decode


def digest_of(key: bytes) -> bytes:
    return blake2b(key, digest_size=8).digest()


def file_id(repository: str, path: str = "") -> str:
    """With no path, it is the repository's own."""
    return f"{DERIVED}{repository}{DERIVED}{path}"


def repository_of(row_id: str) -> str:
    return row_id.split(DERIVED)[1] if row_id.startswith(DERIVED) else ""


def popularity_of(count: float | Decimal) -> float:
    return min(max(round(math.log(count), POPULARITY_DIGITS), NEVER), LARGEST) if count else NEVER


def place_among_equals(name: str) -> str:
    """Entries with equal counts sort by this: fewer words first, and then alphabetically, with 2 before 10."""
    return chr(48 + name.count(" ")) + (_NUMBER.sub(_by_value, name) if has_digit(name) else name)


def _by_value(number: re.Match[str]) -> str:
    return chr(47 + len(number[1])) + number[1]


def values_of(facet: str, facets: Iterable[str]) -> list[str]:
    start = f"{facet}:"
    return [one.removeprefix(start) for one in facets if one.startswith(start)]


def searchable(text: str, aliases: Sequence[str], facets: Sequence[str]) -> Folded:
    """The text, its aliases and its searched columns, each on a line of its own."""
    if not (aliases or facets):
        return Folded(text)
    return Folded(
        "\n".join([text, *aliases, *(one.partition(":")[2] for one in values_of(SEARCHED, facets))])
    )


def words_as_json(text: str, aliases: Sequence[str], facets: Sequence[str]) -> str:
    """For a put. Other forms need dictionaries, which are too large for each worker of a node to load."""
    words = own_words(names := searchable(text, aliases, facets))
    forms = other_forms(names, words)
    return msgspec.json.encode(words + forms).decode() if forms or not is_plain(names.original) else ""
