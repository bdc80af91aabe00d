"""Which rows a change names. A row is its id and its language, or with no id its text, scope and language."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from core.changes import Change
from core.index.names import LANGUAGE, split_locale
from core.rows.row import Row


def split(rows: Sequence[Row], change: Change) -> tuple[list[Row], list[Row]]:
    """Of the rows with its id, those that the change names, and those that stay."""
    named: list[Row] = []
    others: list[Row] = []
    for row in rows:
        if not _is_in_its_scopes(row, change):
            others.append(row)
        elif change.language is None or row.origin == "counted":  # A search is one in all languages.
            named.append(row)
        elif change.language not in (languages := languages_of(row, rows)):
            others.append(row)
        else:
            named.append(row)
            others += _unmerged(row, rows, languages - {change.language})
    return named, others


def by_scope(rows: Iterable[Row]) -> dict[str, list[Row]]:
    found: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        found[row.scope].append(row)
    return found


def scopes_to_read(change: Change) -> set[str]:
    """Those whose rows have a bearing on it. With none, all do."""
    is_public_put = change.names and not change.scopes
    return set() if change.within is None or is_public_put else {"", *change.within}


def named_in(rows: Mapping[str, Sequence[Row]], change: Change) -> list[Row]:
    """`rows` are those with its id, by their scopes."""
    return split([row for scope in scopes_to_read(change) or rows for row in rows.get(scope, ())], change)[0]


def languages_of(row: Row, rows: Sequence[Row]) -> set[str]:
    """An entry of the global list stands for its text in all languages. `rows` are those with its id."""
    if own := split_locale(row.locale)[0]:
        return {own}
    # In a version from release 0.1.0, only its copies tell.
    return (
        set(row.languages)
        or {language for language, copy in _copies(row, rows) if not copy.languages}
        or {""}
    )


def _is_in_its_scopes(row: Row, change: Change) -> bool:
    if change.within is None or row.scope in change.within:
        return True
    # People search for the titles of private rows, so such a title is no public search.
    return bool(change.names) and row.origin == "counted" and not row.scope


def _copies(row: Row, rows: Sequence[Row]) -> Iterator[tuple[str, Row]]:
    """The row as each language's own list has it."""
    for other in rows:
        language, rest = split_locale(other.locale)
        is_same = (other.scope, other.text.casefold()) == (row.scope, row.text.casefold())
        if language and rest == row.locale and is_same and other.origin == "listed":
            yield language, other


def _unmerged(row: Row, rows: Sequence[Row], languages: set[str]) -> Iterator[Row]:
    """What is left of a merged row in those languages, each with its own count and data."""
    yield from (copy._replace(locale=row.locale) for one, copy in _copies(row, rows) if one in languages)
    if "" in languages:
        yield row.without(*(f"{LANGUAGE}:{language}" for language in row.languages if language))
