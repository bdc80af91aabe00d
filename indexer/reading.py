"""All the rows of a collection's sources."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from core.index.entries import repository_of
from core.index.names import RUNS, scope_tag
from core.index.symbols import Symbol
from core.rows.cells import scopes_in
from core.rows.row import Count, Row
from core.rows.schema import CODE, MESSAGES
from core.safety.offensive import vouched_by
from core.settings import CollectionSettings, LiveOptions
from core.sources import OWN_EVENTS, Source
from core.synonyms import read_synonyms
from core.text.folding import identity
from indexer.changes import LookBack, deleted_repositories, with_changes
from indexer.code.rows import CODE_FACETS, read_code
from indexer.context import Reading
from indexer.messages.reading import read_messages
from indexer.popularity.weigh import weigh
from indexer.sources.searches import SearchLog
from indexer.sources.terms import read_terms
from indexer.stock import with_phrases

BLOCKED = "blocked"
# A list's counts may be in the billions. This many searches always weigh as much as its heaviest term.
_SEARCHES_PER_TOP_TERM = 100


def read_rows(reading: Reading, look_back: LookBack = lambda _: None) -> Iterator[Row]:
    """Those that no block or change stops. After the last, the reading's facts are whole."""
    _note_settings(reading)
    for row in _with_searches(reading, with_changes(reading, _listed(reading), look_back)):
        if not reading.rules.blocks_entry(row.text, row.aliases):
            yield row
        elif not row.locale:
            reading.tally.drop(row.text, BLOCKED, float(row.count_))
    facts, tally = reading.facts, reading.tally
    facts.vouched, facts.withheld = sorted(reading.vouched), tally.withheld()
    facts.blocked_rows, facts.duplicates = tally.dropped[BLOCKED], tally.duplicates


def _note_settings(reading: Reading) -> None:
    facts, collection = reading.facts, reading.collection
    company = [source for source in collection.sources if source.is_company_data]
    facts.sources = [Path(path).name for source in collection.sources for path in source.paths][:10]
    facts.has_searches, facts.has_catalogue = collection.has_searches, collection.has_catalogue
    facts.has_code, facts.has_messages = (bool(_of_kind(collection, kind)) for kind in ("code", "messages"))
    facts.composes_phrases = facts.has_messages and collection.composes
    facts.live_synonyms = list(reading.rules.synonyms) if collection.has_catalogue else []
    facts.min_users = collection.min_users
    facts.needs_token = not all(source.public for source in company)
    facts.private_searches = bool(company) and not collection.public_searches
    facts.only_puts_are_private = True  # until a source has a private row
    facts.options = LiveOptions.model_validate(collection.model_dump())
    facts.options.trend_users = max(collection.trend_users, collection.min_users)
    facts.row_schema.synonyms = read_synonyms(collection.synonyms) if collection.synonyms else []
    for source in collection.sources:
        if source.is_company_data:
            facts.row_schema.note_source(CODE if source.kind == "code" else MESSAGES, source.scope)
        # A put belongs to the terms, if there are any.
        if source.kind == "terms" or not _of_kind(collection, "terms"):
            facts.row_schema.note_source(source.entry_kind, source.scope)


def _with_searches(reading: Reading, rows: Iterator[Row]) -> Iterator[Row]:
    settings = reading.collection
    if settings.has_company_data:
        boosting_only = replace(reading, collection=settings.model_copy(update={"compose": False}))
        yield from _reweighted(rows, _tagged(_searched(boosting_only, scoped=False), reading))
        return
    heaviest: dict[str, Count] = {}
    for row in rows:
        if row.count_ >= heaviest.get(row.scope, 0) and row.locale != RUNS:
            heaviest[row.scope] = row.count_
        yield row
    has_private_rows = any(heaviest)
    searched = _tagged(_searched(reading, scoped=has_private_rows), reading)
    if has_private_rows and not settings.public_searches:
        if settings.has_searches:
            reading.tally.note("Beside private rows or puts, searches only add weight. See public_searches.")
        # People search for the titles of private rows, so a search may boost a public entry but not make one.
        searched = (
            row if row.scope else row._replace(origin="boost")
            for row in searched
            if row.scope or row.locale != RUNS
        )
    yield from _scaled(searched, heaviest) if heaviest else searched


def _tagged(rows: Iterable[Row], reading: Reading) -> Iterator[Row]:
    return _noting_scopes(in_each_scope(rows), reading)


def _noting_scopes(rows: Iterable[Row], reading: Reading) -> Iterator[Row]:
    for row in rows:
        if row.scope and row.origin != "excluded":
            reading.facts.only_puts_are_private = False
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


def _listed(reading: Reading) -> Iterator[Row]:
    settings = reading.collection
    is_screened = settings.has_searches or bool(_of_kind(settings, "messages"))
    for source in _of_kind(settings, "terms"):
        terms = read_terms(reading, source)
        if source.catalogue and settings.composes:
            terms = with_phrases(reading.workspace, terms)
        for row in _tagged(terms, reading):
            # A private term vouches for nothing, since that would show in the public lists.
            if is_screened and not (row.scope or row.locale) and row.origin == "listed":
                reading.vouched.update(vouched_by(row.text))
            yield row
    if folders := _of_kind(settings, "code"):
        yield from _tagged(_code(reading, folders), reading)
    if chats := _of_kind(settings, "messages"):
        yield from _noting_scopes(read_messages(reading, chats), reading)


def _code(reading: Reading, folders: list[Source]) -> Iterator[Row]:
    schema, deleted = reading.facts.row_schema, deleted_repositories(reading.ledger)
    schema.facets = CODE_FACETS | schema.facets
    for row in read_code(folders, schema.repositories, reading.tally):
        is_deleted = repository_of(row.row_id) in deleted
        yield row if is_deleted else row._replace(written_at=reading.facts.sources_read_at)
    for name in sorted(deleted.intersection(schema.repositories)):
        reading.tally.notes.append(
            f"{name} is left out, since it was deleted. `foretype update code` adds it again."
        )


def _searched(reading: Reading, *, scoped: bool) -> Iterator[Row]:
    """Logs are weighed together, so that a query's users add up across them."""
    settings, tally = reading.collection, reading.tally
    if not (sources := _of_kind(settings, "searches")):
        return
    log = SearchLog(reading)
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
    yield from weigh(reading, log)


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
