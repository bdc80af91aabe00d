"""Rows, once a ledger is applied to them. Of a row and a change that names it, the newer holds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import inf

from msgspec.structs import replace

from core.changes import Change
from core.index.entries import repository_of
from core.index.manifest import SourceFacts
from core.index.names import GIVES, PUT, RUNS, SEARCHED
from core.ledger.identity import by_scope, named_in, scopes_to_read, split
from core.ledger.ledger import Ledger, is_read_anew
from core.ledger.withdrawals import Withdrawals
from core.rows.fields import WHERE, WHOLE, with_fields
from core.rows.row import Row
from core.rows.schema import CODE, MESSAGES, Schema


class Settling:
    """Applies one ledger, and notes what it took away, since other things derive from that."""

    def __init__(self, ledger: Ledger, facts: SourceFacts, wide: Iterable[Change] | None = None) -> None:
        """`wide` are the wide withdrawals to apply, if not all of the ledger's."""
        self.ledger, self._facts = ledger, facts
        self.withdrawals = Withdrawals(ledger.wide() if wide is None else wide, facts)
        self.set_aside: dict[str, list[Row]] = defaultdict(list)  # by id
        self.gone: set[tuple[str, str]] = set()  # each a scope and a text
        self.ungiven: set[tuple[str, str]] = set()  # each a scope, and a value of GIVES that lost a row there

    def of_all(self, rows: Iterable[Row]) -> Iterator[Row]:
        yield from self.of_unnamed(rows)
        yield from self.of_named(self._facts.rows_written_at)

    def of_unnamed(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The rows whose ids no change has. The others are set aside for `of_named`."""
        changed, is_wide = self.ledger.rows, bool(self.withdrawals)
        for row in rows:
            if row.locale == RUNS or not (changed or is_wide):
                yield row
            elif row.id in changed:
                self.set_aside[row.id].append(row)
            elif is_wide:
                yield from self._noted([row], self.withdrawals.left_of(row))
            else:
                yield row

    def of_named(self, written_at: float) -> Iterator[Row]:
        for row_id in [*self.ledger.rows, *(self.set_aside.keys() - self.ledger.rows.keys())]:
            yield from self.of_id(row_id, self.set_aside.get(row_id, []), written_at)

    def of_id(self, row_id: str, given: Sequence[Row], written_at: float) -> list[Row]:
        """`given` are all the rows with that id, in sources that were written at that time.

        Those that stay as they are come back as the same objects.
        """
        built, rows = by_scope(given), by_scope(given)
        for change in self.ledger.rows.get(row_id, ()):
            if is_read_anew(change, self._facts):
                continue
            # One text may be a row in each of thousands of scopes, and a change is only about some.
            scopes = scopes_to_read(change) or {*built, *rows}
            before = self._withdrawn([row for scope in scopes for row in rows.pop(scope, ())], change.at)
            change = _placed(change, before, self._facts.row_schema)
            is_dropped = change.is_listed and change.at < written_at and not named_in(built, change)
            for row in _after(before, replace(change, names=[]) if is_dropped else change):
                rows[row.scope].append(row)
        left = self._withdrawn([row for some in rows.values() for row in some], inf)
        return self._noted(given, [row for row in left if row.origin != "excluded"])

    def _withdrawn(self, rows: list[Row], before: float) -> list[Row]:
        if not self.withdrawals:
            return rows
        return [left for row in rows for left in self.withdrawals.left_of(row, before)]

    def _noted(self, before: Sequence[Row], after: list[Row]) -> list[Row]:
        if before and before != after:
            before = [row for row in before if row.origin != "excluded"]
            staying = {(row.scope, row.text) for row in after}
            self.gone.update(
                one for row in before if (row.scope, row.text) not in staying for one in row.spellings
            )
            self.ungiven.update((row.scope, link) for row in before for link in row.values_of(GIVES))
        return after


def _placed(change: Change, rows: Sequence[Row], schema: Schema) -> Change:
    if not change.names or (scopes := _scopes_of(change, rows, schema)) == (change.scopes or ("",)):
        return change
    within = change.within and (*change.within, *scopes)
    return replace(change, scopes=scopes, within=within, names=change.names if scopes else [])


def _after(rows: list[Row], change: Change) -> list[Row]:
    named, others = split(rows, change)
    if newer := [row for row in named if row.written_at > change.at]:
        return others + newer
    put = list(change.rows())
    if (
        put
        and change.patched is not None
        and (patched := _patched(named, put[0], change.patched)) is not None
    ):
        return others + patched
    if named and put and not put[0].values_of(GIVES):  # A put that names no brand leaves the brand alone.
        links = dict.fromkeys(f"{GIVES}:{link}" for row in named for link in row.values_of(GIVES))
        put = [row._replace(facets=(*row.facets, *links)) for row in put] if links else put
    return others + put


def _patched(named: list[Row], put: Row, times: Mapping[str, float]) -> list[Row] | None:
    """A source's rows, with the fields that were patched since. None if the put is the better word on all fields."""
    sourced = [row for row in named if row.origin != "counted" and row.written_at > times.get(WHOLE, 0)]
    if not sourced or any(row.languages[1:] for row in sourced):
        return None
    fields = [field for field, at in times.items() if (at or put.written_at) > sourced[0].written_at]
    listed = [with_fields(row, put, fields) for row in sourced if row.origin == "listed"]
    if not listed:  # It now fails `--where`.
        return None if WHERE in fields else []

    def searched(row: Row) -> object:
        return row.text, row.aliases, row.values_of(SEARCHED)

    return [
        row._replace(
            facets=(*row.facets, PUT),
            written_at=put.written_at,
            words=put.words * (searched(row) == searched(put)),
        )
        for row in listed
    ]


def _scopes_of(put: Change, rows: Sequence[Row], schema: Schema) -> tuple[str, ...]:
    """Who sees it, with "" for everyone. Its source may have become private since it was made."""
    is_code = bool(put.names[0].variant)
    if is_code and (known := schema.repositories.get(repository_of(put.id))):
        allowed = [scope for scope in known.scopes if scope in (put.scopes or known.scopes)]
        return tuple(allowed) if known.scopes else put.scopes or ("",)
    if put.scopes or not (schema.scoped_kinds or any(row.scope for row in rows)):
        return put.scopes or ("",)
    rivals, _ = split([row for row in rows if row.origin == "listed"], replace(put, within=None))
    if put.is_unscoped and rivals and all(row.scope for row in rivals):
        return tuple(sorted({row.scope for row in rivals}))
    kind = (CODE if is_code else MESSAGES) if put.is_derived else schema.kind_of(put.facets)
    may_be_public = kind in schema.unscoped_kinds and (rivals or not put.is_unscoped)
    if kind in schema.scoped_kinds and not may_be_public:
        return tuple(schema.source_scopes.get(kind, ()))
    return ("",)
