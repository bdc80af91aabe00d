"""What a caller asks."""

import re

from msgspec import Struct

from core.index.filters import Filters
from core.limits import DEFAULT_SIZE
from core.text.folding import fold, identity
from core.text.terms import plain_terms, terms_of
from suggest.profile import PROFILE

_IS_FOLDED = re.compile(f"(?:[a-z]++ ?){{0,{PROFILE.max_words}}}").fullmatch


class Query(Struct, gc=False):
    """A typed text, and who is asking from where."""

    text: str
    size: int = DEFAULT_SIZE
    locales: tuple[str, ...] = ()  # the most specific first
    scopes: tuple[str, ...] = ()  # the tags of those that the caller's token grants
    filters: Filters = ()


class Typed:
    """The typed text in the forms that matching needs."""

    __slots__ = ("accented", "folded", "lead", "terms", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        self.lead = ""  # what comes before the first term, such as `#`
        if _IS_FOLDED(text):  # most keystrokes, and far quicker
            self.folded = self.accented = text
            self.terms = plain_terms(text)
            return
        end = " " if (folded := fold(text)) and text[-1].isspace() else ""
        self.folded = folded + end
        # A typed accent prefers the entries that have it.
        self.accented = identity(text) + end if folded and not text.isascii() else self.folded
        self.lead, terms = terms_of(text)
        self.terms = terms if sum([len(one.words) for one in terms]) <= PROFILE.max_words else ()
