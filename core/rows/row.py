"""A row on its way into a version, from a source, a put or an earlier version."""

from decimal import Decimal
from math import exp
from typing import Literal, NamedTuple

import msgspec

from core.index.entries import Entry, values_of
from core.index.names import LANGUAGE, PUT, SPELLED
from core.text.folding import identity

Count = int | float | Decimal

# A `listed` row is the team's own: a term, or code. A `counted` one comes from what people wrote in its scope.
# A `boost` adds weight to an entry that another row makes, and makes none itself.
# A `duplicate` is a boost too: a search whose weight also went to a more popular form of it.
# An `excluded` one failed `--where`. It only shows that its source has a word on that row.
Origin = Literal["listed", "counted", "boost", "duplicate", "excluded"]


class Row(NamedTuple):
    """One text, in one locale and in one scope."""

    text: str  # already cleaned
    count_: Count
    data: str = ""  # a JSON object
    aliases: tuple[str, ...] = ()
    locale: str = ""  # empty for the global list
    scope: str = ""  # who may see it; empty for everyone. Sources give its name, and `merge` takes its tag.
    variant: str = ""
    origin: Origin = "listed"
    facets: tuple[str, ...] = ()  # each like `kind:class`
    row_id: str = ""  # if it has none, its text stands for one
    written_at: float = 0.0  # the engine's time. A change that is older does not apply to it.
    words: str = ""  # as JSON, where a node needs them

    @property
    def id(self) -> str:
        return self.row_id or identity(self.text)

    @property
    def languages(self) -> list[str]:
        """Those of the rows that it was merged from. If it lists none, they had none."""
        return self.values_of(LANGUAGE)

    @property
    def spellings(self) -> list[tuple[str, str]]:
        """Its text and those that were merged into it, each after its scope."""
        return [(self.scope, text) for text in (self.text, *self.values_of(SPELLED))]

    def values_of(self, facet: str) -> list[str]:
        return values_of(facet, self.facets)

    def without(self, *facets: str) -> "Row":
        return self._replace(facets=tuple(one for one in self.facets if one not in facets))

    @classmethod
    def of(cls, entry: Entry, locale: str, is_counted: bool, written_at: float) -> "Row":
        """A version's entry, less its scopes. `written_at` is for a source's terms: all else yields to any change."""
        return cls(
            entry.text,
            exp(entry.popularity),
            msgspec.json.encode(entry.data).decode() if entry.data else "",
            tuple(entry.aliases or ()),
            locale,
            variant=entry.variant,
            origin="counted" if is_counted else "listed",
            facets=tuple(entry.facets),
            row_id=entry.row_id,
            written_at=0.0 if is_counted or entry.variant or PUT in entry.facets else written_at,
        )
