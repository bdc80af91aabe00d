"""Changing some fields of a row. The result is a put of the whole row."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec

from core.changes import Change
from core.index.names import LANGUAGE, PUT, split_locale
from core.ledger.identity import languages_of
from core.rows.cells import BadCellError, sendable
from core.rows.row import Row


class Patch(NamedTuple):
    """What a request says of a row. `new` is a row with only that."""

    new: Row
    fields: Collection[str]  # those of `text`, `count_` and `aliases` that it gives
    data: Collection[str]  # the keys that it gives, or empties
    facets: tuple[str, ...]  # the starts of those that it replaces

    def applied(self, row: Row) -> Row:
        old, new = (msgspec.json.decode(one.data or "{}") for one in (row, self.new))
        data = old | {key: new.get(key) for key in self.data}
        kept = (one for one in row.facets if not one.startswith((*self.facets, PUT)))
        return row._replace(
            **{field: getattr(self.new, field) for field in self.fields},
            data=sendable(msgspec.json.encode(data).decode()),
            facets=tuple(sorted({*kept, *self.new.facets})),
        )


def as_put(by_scope: Mapping[str, Sequence[Row]], language: str | None) -> Iterator[tuple[Change, list[Row]]]:
    """The rows with one id, as the puts that would make them: one for each language, or for just the given one."""
    found: dict[str, dict[str, list[Row]]] = defaultdict(dict)
    for scope, rows in by_scope.items():
        listed = [row for row in rows if row.origin == "listed" and not row.variant]
        for own in {one for row in listed for one in languages_of(row, listed)}:
            if language in (None, own):
                found[own][scope] = _in_language(listed, own)
    for own, in_scopes in sorted(found.items()):
        rows, scopes = next(iter(in_scopes.values())), tuple(sorted(in_scopes))
        is_alike = (
            len(
                {
                    (row.data, frozenset(one.text for one in some))
                    for some in in_scopes.values()
                    for row in some
                }
            )
            == 1
        )
        if not is_alike or (scopes[1:] and "" in scopes):
            raise BadCellError("its id has rows that differ, so put the whole row")
        within = None if rows[0].row_id else scopes
        yield (
            Change(
                rows[0].id,
                language=own,
                within=within,
                scopes=scopes if scopes[0] else (),
                is_unscoped=not scopes[0],
            ),
            rows,
        )


def _in_language(rows: Sequence[Row], language: str) -> list[Row]:
    """An entry of the global list may be merged from several languages. Each one's own list has its row as it was."""
    own = [
        row
        for row in rows
        if split_locale(row.locale)[0] == language and (language or language in languages_of(row, rows))
    ]
    copies = [row._replace(locale=rest) for row in own if language for rest in [split_locale(row.locale)[1]]]
    others = tuple(f"{LANGUAGE}:{one}" for row in rows for one in row.languages if one != language)
    return [row.without(*others) for row in copies + own]
