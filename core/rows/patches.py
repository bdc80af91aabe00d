"""Changing some fields of a row. The result is a put of the whole row, which says what was changed when."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from core.changes import Change
from core.index.names import LANGUAGE, split_locale
from core.ledger.identity import languages_of
from core.rows.cells import BadCellError
from core.rows.row import Row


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
        texts = {frozenset(row.text for row in some) for some in in_scopes.values()}
        data = {row.data for some in in_scopes.values() for row in some}
        is_public = "" in scopes
        if len(texts) > 1 or len(data) > 1 or (is_public and scopes[1:]):
            raise BadCellError("its id has rows that differ, so put the whole row")
        within, private = None if rows[0].row_id else scopes, () if is_public else scopes
        yield Change(rows[0].id, language=own, within=within, scopes=private, is_unscoped=is_public), rows


def _in_language(rows: Sequence[Row], language: str) -> list[Row]:
    """An entry of the global list may be merged from several languages. Each one's own list has its row as it was."""
    if language:
        own = [row for row in rows if split_locale(row.locale)[0] == language]
        own = [row._replace(locale=split_locale(row.locale)[1]) for row in own] + own
    else:
        own = [row for row in rows if "" in languages_of(row, rows)]
    others = [f"{LANGUAGE}:{one}" for row in rows for one in row.languages if one != language]
    return [row.without(*others) for row in own]
