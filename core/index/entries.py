"""What a version holds."""

from typing import Any

import msgspec
from msgspec import Raw, Struct

from core.text.folding import Folded, identity
from core.text.forms import own_words
from core.text.words import Word, hump_parts, placed_words

_parse_words = msgspec.json.Decoder(list[Word]).decode
_NO_WORDS = Raw(b"null")


class Entry(Struct, array_like=True, gc=False):
    """One suggestion, in one ranked list. It is stored as a JSON array of its fields."""

    rank: int  # its number: 0 is the most popular public entry, and the private ones follow the public ones
    text: str
    popularity: float  # the natural logarithm of the count
    data: dict[str, Any] | None = None
    aliases: list[str] | None = None
    variant: str = ""  # only in code, where case, kind and repository tell apart entries with one name
    facets: list[str] = []  # each like `kind:class`
    stored_words: Raw = _NO_WORDS  # left out where they are quick to work out

    @property
    def id(self) -> str:
        """The same in every version, locale and scope."""
        text = self.text  # which is clean already
        return (text.lower() if text.isascii() else identity(text)) + self.variant

    def searchable(self) -> Folded:
        return searchable(self.text, self.aliases or [], is_code=bool(self.variant))

    def words(self, text: Folded) -> list[Word]:
        """`text` is what `searchable` gave."""
        return own_words(text) if self.stored_words == _NO_WORDS else _parse_words(self.stored_words)


parse_entry = msgspec.json.Decoder(Entry).decode


def searchable(text: str, aliases: list[str], *, is_code: bool) -> Folded:
    """The text, and then each other name of the entry on a line of its own."""
    if is_code and len(starts := initial_letters(text)) > 1:
        aliases = [*aliases, "".join(text[start] for start in starts)]
    return Folded("\n".join([text, *aliases]) if aliases else text)


def initial_letters(name: str) -> list[int]:
    """Where the parts of an identifier start, so that `gubi` finds `getUserById`."""
    if not name.isidentifier():
        return []
    text = Folded(name)
    words = placed_words(text.folded)
    starts = {word.start for word in words + hump_parts(text, words) if word.text.isalpha()}
    return [text.span(start, start + 1)[0] for start in sorted(starts)]
