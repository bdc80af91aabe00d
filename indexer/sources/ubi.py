"""User Behavior Insights: queries and events, from files or Kafka, plain or in the engine's bulk format."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

import msgspec

from core.sources import Source
from indexer.formats.sheet import Sheet
from indexer.tally import Tally

SEARCH_ID = " search id"  # with a space, so that no column of the user's can have the name

_FIELDS = ("action_name", "user_query", "query_id", "client_id", "user_id", "query_response_hit_ids")
_TYPES: dict[str, Literal["search", "click"]] = {
    "search": "search",
    "on_search": "search",
    "click": "click",
    "item_click": "click",
    "click_through": "click",
    "add_to_cart": "click",
    "purchase": "click",
}
_parse_hits = msgspec.json.Decoder(list[msgspec.Raw]).decode


class Action(NamedTuple):
    """What one UBI record says."""

    type: Literal["search", "click"] | None  # None for any other event
    query: Any
    search_id: Any
    user: str
    results: int | None


def is_ubi(names: Mapping[str, object]) -> bool:
    return "user_query" in names or "action_name" in names


def action_of(record: Mapping[str, Any]) -> Action:
    """A record with no action is a query."""
    action, query, search_id, client, user, hits = map(record.get, _FIELDS)
    return Action(
        _TYPES.get(str(action or "search").lower()), query, search_id, str(client or user or ""), _count(hits)
    )


def _count(hits: object) -> int | None:
    """A table holds the list as JSON."""
    try:
        hits = _parse_hits(hits) if isinstance(hits, str) else hits
    except (ValueError, RecursionError):
        return None
    return len(hits) if isinstance(hits, list) else None


def prepare(sheet: Sheet, source: Source, tally: Tally) -> None:
    """If it is UBI, note the clicks, drop the rows that are not searches, and give the columns their usual names."""
    if "text" in source.columns or not (is_ubi(sheet.cells) and "query_id" in sheet.cells):
        return
    workspace, table = sheet.workspace, sheet.table
    index, create, search_id = (sheet.cells.get(name, "NULL") for name in ("index", "create", "query_id"))
    is_bulk_line = f"coalesce({index}, {create}) IS NOT NULL AND {search_id} IS NULL"
    tally.read -= workspace.row(f"DELETE FROM {table} WHERE {is_bulk_line}")[0]

    workspace.spool(
        "actions", {"number": "BIGINT"} | dict.fromkeys(Action._fields, "VARCHAR"), _actions(sheet)
    )
    workspace.db.execute(f"""
        INSERT INTO clicked_searches SELECT search_id FROM actions WHERE type = 'click';
        ALTER TABLE {table} ADD COLUMN ubi STRUCT(query VARCHAR, search_id VARCHAR, "user" VARCHAR, results VARCHAR);
        UPDATE {table} SET ubi = (query, search_id, "user", results) FROM actions
        WHERE number = {table}.rowid AND type = 'search';
    """)
    sheet.skip("ubi IS NULL", "an event that is not a search", tally)
    usual = {"text": "ubi.query", "user": "ubi.user", "results": "ubi.results", SEARCH_ID: "ubi.search_id"}
    named = {name.casefold() for name in source.columns.values()}
    others = {name: sql for name, sql in sheet.cells.items() if name != "user_id" or name in named}
    sheet.cells = others | usual


def _actions(sheet: Sheet) -> Iterator[tuple[Any, ...]]:
    names = [name for name in _FIELDS if name in sheet.cells]
    rows = sheet.workspace.stream(
        f"SELECT rowid, {', '.join(map(sheet.cells.__getitem__, names))} FROM {sheet.table}"
    )
    return ((number, *action_of(dict(zip(names, cells, strict=True)))) for number, *cells in rows)
