"""All the rows of a collection's sources."""

from collections.abc import Iterable, Iterator

from core.rules import Rules
from core.settings import CollectionSettings
from indexer.popularity.weigh import weigh
from indexer.rows import Row, Tally
from indexer.sources.searches import read_searches
from indexer.sources.terms import read_terms
from indexer.workspace import Workspace

BLOCKED = "blocked"


def read_rows(workspace: Workspace, settings: CollectionSettings, tally: Tally) -> Iterator[Row]:
    for source in settings.sources:
        if source.kind == "terms":
            yield from read_terms(workspace, source, tally)
    # Logs are weighed together, so that a query's users add up across them.
    if logs := [source for source in settings.sources if source.kind == "searches"]:
        read_searches(workspace, logs, tally)
        yield from weigh(workspace, settings, tally)


def without_blocked(rows: Iterable[Row], rules: Rules, tally: Tally) -> Iterator[Row]:
    for row in rows:
        if not rules.blocks_text(row.text):
            yield row
        elif not row.shelf:
            tally.dropped[BLOCKED] += 1
