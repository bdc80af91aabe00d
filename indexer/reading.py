"""All the rows of a collection's sources."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator

from core.index.names import RUNS, scope_tag
from core.index.symbols import Symbol
from core.rows.cells import scopes_in
from core.safety.offensive import vouched_by
from core.settings import CollectionSettings
from core.sources import OWN_EVENTS, Source
from core.text.folding import identity
from indexer.changes import with_unread_puts
from indexer.code.rows import CODE_FACETS, read_code
from indexer.messages.reading import read_messages
from indexer.popularity.weigh import weigh
from indexer.rows import Count, Row, Tally
from indexer.sources.searches import SearchLog
from indexer.sources.terms import read_terms
from indexer.stock import with_phrases
from indexer.workspace import Workspace

BLOCKED = "blocked"
# A list's counts may be in the billions. This many searches always weigh as much as its heaviest term.
_SEARCHES_PER_TOP_TERM = 100


def read_rows(workspace: Workspace, settings: CollectionSettings, tally: Tally) -> Iterator[Row]:
    rows = with_unread_puts(_noting_scopes(_listed(workspace, settings, tally), tally), tally.unread_puts)
    if settings.has_company_data:
        boosting_only = settings.model_copy(update={"compose": False})
        yield from _reweighted(
            rows, _noting_scopes(_searched(workspace, boosting_only, tally, scoped=False), tally)
        )
        return
    heaviest: dict[str, Count] = {}
    for row in rows:
        if row.count_ >= heaviest.get(row.scope, 0) and row.locale != RUNS:
            heaviest[row.scope] = row.count_
        yield row
    has_private_rows = any(heaviest)
    searched = _noting_scopes(_searched(workspace, settings, tally, scoped=has_private_rows), tally)
    if has_private_rows and not settings.public_searches:
        # People search for the titles of private rows, so a search may boost a public entry but not make one.
        searched = (
            row if row.scope else row._replace(origin="boost")
            for row in searched
            if row.scope or row.locale != RUNS
        )
    yield from _scaled(searched, heaviest) if heaviest else searched


def _noting_scopes(rows: Iterable[Row], tally: Tally) -> Iterator[Row]:
    for row in in_each_scope(rows):
        tally.has_private_sources |= bool(row.scope)
        yield row


def in_each_scope(rows: Iterable[Row]) -> Iterator[Row]:
    """Up to here, a row's scope is a name or a list of names. From here on it is one tag."""
    for row in rows:
        if row.scope:
            yield from (row._replace(scope=scope_tag(scope)) for scope in scopes_in(row.scope))
        else:
            yield row


def _scaled(searched: Iterator[Row], heaviest: dict[str, Count]) -> Iterator[Row]:
    for row in searched:
        scale = float(heaviest.get(row.scope, 0)) / _SEARCHES_PER_TOP_TERM
        yield row._replace(count_=float(row.count_) * scale) if scale > 1 else row


def _listed(workspace: Workspace, settings: CollectionSettings, tally: Tally) -> Iterator[Row]:
    is_screened = settings.has_searches or bool(_of_kind(settings, "messages"))
    for source in _of_kind(settings, "terms"):
        terms = read_terms(workspace, source, tally)
        for row in with_phrases(workspace, terms) if source.catalogue and settings.composes else terms:
            # A private term vouches for nothing, since that would show in the public lists.
            if is_screened and not (row.scope or row.locale):
                tally.vouched.update(vouched_by(row.text))
            yield row
    if folders := _of_kind(settings, "code"):
        tally.schema.facets = CODE_FACETS | tally.schema.facets
        yield from read_code(folders, tally)
    if chats := _of_kind(settings, "messages"):
        yield from read_messages(workspace, chats, settings, tally)


def _searched(
    workspace: Workspace, settings: CollectionSettings, tally: Tally, *, scoped: bool
) -> Iterator[Row]:
    """Logs are weighed together, so that a query's users add up across them."""
    if not (sources := _of_kind(settings, "searches")):
        return
    log = SearchLog(workspace, tally)
    for source in sources:
        log.add(source.model_copy(update={"paths": [path for path in source.paths if path != OWN_EVENTS]}))
    if own := next((source for source in sources if OWN_EVENTS in source.paths), None):
        # Private searches are safe to read if they add no text, stay in a scope, or were declared public.
        safe = settings.has_company_data or bool(own.scope) or settings.public_searches
        if safe or not (scoped or log.has_private_rows()):
            log.add(Source(kind="searches", paths=[OWN_EVENTS], scope=own.scope), private_events=safe)
        else:
            tally.notes.append("Its events are left out, since it has private rows. See public_searches.")
    log.finish()
    yield from weigh(workspace, settings, tally)


def _reweighted(rows: Iterator[Row], searched: Iterator[Row]) -> Iterator[Row]:
    """The most searched row gains as much as the heaviest row weighs, and the others in proportion.

    Public searches boost a row in any scope. Private ones boost only the rows of their own.
    """
    demand: dict[tuple[str, str], float] = defaultdict(float)
    for row in searched:
        if not row.locale:
            demand[row.scope, identity(row.text)] += float(row.count_)
    if not demand:
        yield from rows
        return
    wanted = [
        (row, sum(demand.get((scope, name), 0) for scope in {"", row.scope} for name in _names(row)))
        for row in rows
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


def _names(row: Row) -> set[str]:
    """A definition is also searched for after its class or module."""
    if not row.variant:
        return {identity(row.text)}
    symbol = Symbol.of(row.text, row.variant, json.loads(row.data))
    return {identity(row.text), identity(symbol.separator.join([*symbol.qualifiers[-1:], row.text]))}


def _of_kind(settings: CollectionSettings, kind: str) -> list[Source]:
    return [source for source in settings.sources if source.kind == kind]


def without_blocked(rows: Iterable[Row], tally: Tally) -> Iterator[Row]:
    for row in rows:
        if not tally.rules.blocks_entry(row.text, row.aliases):
            yield row
        elif not row.locale:
            tally.dropped[BLOCKED] += 1
