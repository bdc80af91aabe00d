"""User Behavior Insights: queries and events, together or apart, plain or in the engine's bulk format."""

from core.sources import Source
from indexer.formats.sheet import Sheet
from indexer.rows import Tally

SEARCH_ID = " search id"  # with a space, so that no column of the user's can have the name

CLICKS = ("click", "item_click", "click_through", "add_to_cart", "purchase")
SEARCHES = ("search", "on_search")


def is_ubi(sheet: Sheet, source: Source) -> bool:
    names = sheet.cells.keys()
    marked = "query_id" in names and not names.isdisjoint({"user_query", "action_name"})
    return marked and "text" not in source.columns


def prepare(sheet: Sheet, source: Source, tally: Tally) -> None:
    """Note the clicks, drop the rows that are not searches, and give the columns their usual names."""

    def cell(name: str) -> str:
        return sheet.cells.get(name, "NULL::VARCHAR")

    db, action = sheet.workspace.db, f"lower({cell('action_name')})"
    is_bulk_line = f"coalesce({cell('index')}, {cell('create')}) IS NOT NULL AND {cell('query_id')} IS NULL"
    tally.read -= sheet.workspace.row(f"DELETE FROM {sheet.table} WHERE {is_bulk_line}")[0]
    db.execute(
        f"INSERT INTO clicked_searches SELECT {cell('query_id')} FROM {sheet.table} WHERE {action} IN {CLICKS}"
    )
    sheet.skip(f"{action} NOT IN {SEARCHES}", "an event that is not a search", tally)
    usual = {
        "text": cell("user_query"),
        "user": f"coalesce(nullif({cell('client_id')}, ''), {cell('user_id')})",
        "results": f"try(json_array_length({cell('query_response_hit_ids')}))::VARCHAR",
        SEARCH_ID: cell("query_id"),
    }
    named = {name.casefold() for name in source.columns.values()}
    others = {name: sql for name, sql in sheet.cells.items() if name != "user_id" or name in named}
    sheet.cells = others | usual
