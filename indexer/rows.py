"""What every source yields, and the tally of what it left out."""

import heapq
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, NamedTuple

from core.changes import Change
from core.errors import ForetypeError
from core.index.manifest import Withheld
from core.limits import MAX_QUERY_CHARS
from core.rows.schema import Schema
from core.rules import Rules
from core.safety.screen import Objection
from core.text.folding import identity

MAX_BAD_SHARE = 0.01
SHOWN_BAD_ROWS = 10
LISTED_DROPS = 500

Count = int | float | Decimal


# A `listed` row is the team's own: a term, or code. A `counted` one comes from what people wrote in its scope.
# A `boost` adds weight to an entry that another row makes, and makes none itself.
# A `duplicate` is a boost too: a search whose weight also went to a more popular form of it.
Origin = Literal["listed", "counted", "boost", "duplicate"]


class Row(NamedTuple):
    """One text from a source, in one locale and in one scope."""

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

    @property
    def id(self) -> str:
        return self.row_id or identity(self.text)


@dataclass
class Tally:
    """What a build read and what it left out, for its summary."""

    read: int = 0
    merged: int = 0
    duplicates: int = 0  # distinct searches that were merged into others
    scoped: Counter[bool] = field(default_factory=Counter)  # how many of the kept rows have a scope
    skipped: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)  # distinct texts, by the reason
    bad: Counter[str] = field(default_factory=Counter)
    examples: list[str] = field(default_factory=list)  # places and reasons, never a row's text
    notes: list[str] = field(default_factory=list)
    roles: dict[str, dict[str, float]] = field(default_factory=dict)  # as in the manifest
    vouched: set[str] = field(default_factory=set)  # likewise
    schema: Schema = field(default_factory=Schema)  # likewise
    # for each file, the one with its rows' own names
    name_columns: dict[str, str] = field(default_factory=dict)
    scope_columns: dict[str, str | None] = field(default_factory=dict)  # for each file
    unread_puts: dict[str, Change] = field(default_factory=dict)  # those whose ids no source has had so far
    rules: Rules = field(default_factory=Rules)  # the blocks that hold for the build
    erased: dict[str, float] = field(default_factory=dict)  # as in `Authors`
    has_private_sources: bool = False
    has_private_entries: bool = False  # from sources or from puts
    _withheld: list[tuple[float, str, str]] = field(default_factory=list)  # a heap of weight, text and reason

    def add_objection(self, objection: Objection, row: Row) -> None:
        self.dropped[objection.reason] += 1
        if objection.offending_words and not row.scope:
            heapq.heappush(self._withheld, (float(row.count_), row.text[:MAX_QUERY_CHARS], objection.reason))
            if len(self._withheld) > LISTED_DROPS:
                heapq.heappop(self._withheld)

    def withheld(self) -> list[Withheld]:
        return [
            Withheld(text=text, reason=reason) for _, text, reason in sorted(self._withheld, reverse=True)
        ]

    def add_bad(self, reason: str, number: int, places: Iterable[str]) -> None:
        self.bad[reason] += number
        if len(self.examples) < SHOWN_BAD_ROWS:
            self.examples += (f"{place}: {reason}" for place in places)
            del self.examples[SHOWN_BAD_ROWS:]

    def lines(self) -> list[str]:
        left_out = self.skipped + self.bad
        lines = [f"{self.read:,} rows read, {self.merged:,} merged, {left_out.total():,} skipped"]
        lines += (f"  {number:,} skipped: {reason}" for reason, number in left_out.most_common())
        lines += (f"    {example}" for example in self.examples)
        lines += (f"  {number:,} texts dropped: {reason}" for reason, number in self.dropped.most_common())
        if self.duplicates:
            lines.append(f"  {self.duplicates:,} searches merged into a more popular form or spelling")
        if self.scoped:
            lines.append(f"  Rows kept: {self.scoped[True]:,} private, {self.scoped[False]:,} unscoped")
        if self.unread_puts:
            lines.append(f"  Puts kept, since no source has their ids: {len(self.unread_puts):,}")
        return lines + [f"  {note}" for note in self.notes]

    def refuse_if_too_bad(self) -> None:
        bad = self.bad.total()
        if bad > MAX_BAD_SHARE * self.read:
            raise ForetypeError(
                f"{bad:,} of {self.read:,} rows are bad, which is over {MAX_BAD_SHARE:.0%}. Nothing was changed.\n  "
                + "\n  ".join(self.examples)
            )
