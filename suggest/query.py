"""What a caller asks."""

from msgspec import Struct

from core.limits import DEFAULT_SIZE
from core.text.folding import fold, identity
from core.text.terms import Term, terms_of
from suggest.profile import PROFILE

Filters = tuple[tuple[str, ...], ...]  # An entry needs one `facet:value` of each.


class Query(Struct, gc=False):
    """A typed text, and who is asking from where."""

    text: str
    size: int = DEFAULT_SIZE
    locales: tuple[str, ...] = ()  # the most specific first
    scopes: tuple[str, ...] = ()  # the tags of those that the caller's token grants
    filters: Filters = ()


class Typed:
    """The typed text in the forms that matching needs. Most keystrokes need only the first."""

    lead = ""  # what comes before the first term, such as `#`; it is known once `terms` has been read
    _terms: tuple[Term, ...] | None = None

    def __init__(self, text: str) -> None:
        self.text, folded = text, fold(text)
        end = " " if folded and text[-1].isspace() else ""
        self.folded = folded + end
        # A typed accent prefers the entries that have it.
        self.accented = identity(text) + end if folded and not text.isascii() else self.folded

    @property
    def terms(self) -> tuple[Term, ...]:
        """Empty if there are too many words."""
        if self._terms is None:
            self.lead, terms = terms_of(self.text)
            is_short = (
                len(self.text) < PROFILE.max_words
                or sum(len(one.words) for one in terms) <= PROFILE.max_words
            )
            self._terms = terms if is_short else ()
        return self._terms
