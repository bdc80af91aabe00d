"""All the rows of a collection's sources."""

from collections.abc import Iterable, Iterator
from itertools import chain

from core.folding import identity
from core.rules import Rules
from core.settings import CollectionSettings
from core.sources import Source
from indexer.code.weights import read_code
from indexer.messages.reading import read_messages
from indexer.popularity.weigh import weigh
from indexer.rows import Row, Tally
from indexer.sources.searches import read_searches
from indexer.sources.terms import read_terms
from indexer.workspace import Workspace

BLOCKED = "blocked"


def read_rows(workspace: Workspace, settings: CollectionSettings, tally: Tally) -> Iterator[Row]:
    rows = _listed(workspace, settings, tally)
    if any(source.is_company_data for source in settings.sources):
        return _reweighted(rows, _searched(workspace, settings, tally))
    return chain(rows, _searched(workspace, settings, tally))


def _listed(workspace: Workspace, settings: CollectionSettings, tally: Tally) -> Iterator[Row]:
    for source in _of_kind(settings, "terms"):
        yield from read_terms(workspace, source, tally)
    if folders := _of_kind(settings, "code"):
        yield from read_code(folders, tally)
    if chats := _of_kind(settings, "messages"):
        yield from read_messages(workspace, chats, settings, tally)


def _searched(workspace: Workspace, settings: CollectionSettings, tally: Tally) -> Iterator[Row]:
    """Logs are weighed together, so that a query's users add up across them."""
    if logs := _of_kind(settings, "searches"):
        read_searches(workspace, logs, tally)
        yield from weigh(workspace, settings, tally)


def _reweighted(rows: Iterator[Row], searched: Iterator[Row]) -> Iterator[Row]:
    """The most searched row gains as much as the heaviest row weighs, and the others in proportion.

    Public searches lift a row in any scope. Private ones lift only the rows of their own.
    """
    demand = {(row.scope, identity(row.text)): float(row.count_) for row in searched if not row.shelf}
    if not demand:
        yield from rows
        return
    wanted = [
        (row, sum(demand.get((scope, identity(row.text)), 0) for scope in {"", row.scope})) for row in rows
    ]
    tops: dict[str, tuple[float, float]] = {}
    for row, searches in wanted:
        heaviest, most_searched = tops.get(row.scope, (0, 0))
        tops[row.scope] = max(heaviest, float(row.count_)), max(most_searched, searches)
    for row, searches in wanted:
        heaviest, most_searched = tops[row.scope]
        yield (
            row._replace(count_=float(row.count_) + heaviest * searches / most_searched) if searches else row
        )


def _of_kind(settings: CollectionSettings, kind: str) -> list[Source]:
    return [source for source in settings.sources if source.kind == kind]


def without_blocked(rows: Iterable[Row], rules: Rules, tally: Tally) -> Iterator[Row]:
    for row in rows:
        if not rules.blocks_text(row.text):
            yield row
        elif not row.shelf:
            tally.dropped[BLOCKED] += 1
