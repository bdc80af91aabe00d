"""What a caller asks."""

from functools import cached_property

from msgspec import Struct

from core.limits import DEFAULT_SIZE
from core.text.folding import fold, identity
from core.text.terms import Term, terms_of
from suggest.profile import PROFILE


class Query(Struct, gc=False):
    """A typed text, and who is asking from where."""

    text: str
    size: int = DEFAULT_SIZE
    locales: tuple[str, ...] = ()  # the most specific first
    scopes: tuple[str, ...] = ()  # the tags of those that the caller's token grants
    filters: tuple[tuple[str, ...], ...] = ()  # An entry needs one `facet:value` of each.


class Typed:
    """The typed text in the forms that matching needs. Most keystrokes need only the first."""

    def __init__(self, text: str) -> None:
        self.text, folded = text, fold(text)
        end = " " if folded and text[-1].isspace() else ""
        self.folded = folded + end
        # A typed accent prefers the entries that have it.
        self.accented = identity(text) + end if folded and not text.isascii() else self.folded

    @cached_property
    def _parsed(self) -> tuple[str, tuple[Term, ...]]:
        lead, terms = terms_of(self.text)
        return lead, terms if sum(len(term.words) for term in terms) <= PROFILE.max_words else ()

    @property
    def lead(self) -> str:
        """What comes before the first term, such as `#`."""
        return self._parsed[0]

    @property
    def terms(self) -> tuple[Term, ...]:
        return self._parsed[1]
