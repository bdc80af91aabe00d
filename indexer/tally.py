"""What a build read and what it left out, for its summary."""

import heapq
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf

from core.errors import ForetypeError
from core.index.left_out import MAX_RECORDS, packed
from core.index.manifest import Withheld
from core.limits import MAX_QUERY_CHARS
from core.rows.row import Row
from core.safety.screen import Objection

MAX_BAD_SHARE = 0.01
SHOWN_BAD_ROWS = 10
LISTED_DROPS = 500


@dataclass
class Tally:
    """The counts and the notes of one command."""

    read: int = 0
    merged: int = 0
    duplicates: int = 0  # distinct searches that were merged into others
    scoped: Counter[bool] = field(default_factory=Counter)  # how many of the kept rows have a scope
    skipped: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)  # distinct texts, by the reason
    bad: Counter[str] = field(default_factory=Counter)
    examples: list[str] = field(default_factory=list)  # places and reasons, never a row's text
    notes: list[str] = field(default_factory=list)
    _withheld: list[tuple[float, str, str]] = field(default_factory=list)  # a heap of weight, text and reason
    _left_out: list[tuple[float, str, str]] = field(default_factory=list)  # the same, for `foretype why`

    def drop(self, text: str, reason: str, weight: float = 0.0) -> None:
        self.dropped[reason] += 1
        self.record(text, reason, weight)

    def record(self, text: str, reason: str, weight: float = inf) -> None:
        """Of very many, the heaviest are kept. A listed row counts as heavier than any search."""
        push = heapq.heappush if len(self._left_out) < MAX_RECORDS else heapq.heappushpop
        push(self._left_out, (weight, text, reason))

    def left_out(self) -> dict[str, str]:
        return packed((text, reason) for _, text, reason in self._left_out)

    def note(self, line: str) -> None:
        if line not in self.notes:  # A folder's files are mostly alike.
            self.notes.append(line)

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
        return lines + [f"  {note}" for note in self.notes]

    def refuse_if_too_bad(self) -> None:
        bad = self.bad.total()
        if bad > MAX_BAD_SHARE * self.read:
            raise ForetypeError(
                f"{bad:,} of {self.read:,} rows are bad, which is over {MAX_BAD_SHARE:.0%}. Nothing was changed.\n  "
                + "\n  ".join(self.examples)
            )
