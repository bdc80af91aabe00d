"""Leaving out what a shop's export holds, but the shop does not show."""

from core.rows.conditions import conditions_of
from core.rows.shops import Shop, column_among
from indexer.formats.sheet import Sheet
from indexer.tally import Tally

PARENT_ID = " parent's id"  # a column that is added: a variant has no page but its parent's


def drop_hidden(sheet: Sheet, shop: Shop, where: list[str], tally: Tally) -> None:
    """Drafts and hidden products, with their variants."""
    header, workspace = list(sheet.cells), sheet.workspace
    parent, id_column = (
        column_among(header, shop.parent),
        column_among(header, " ".join(shop.usual_names["id"])),
    )
    if parent and id_column:
        own_id, sku = sheet.cells[id_column], sheet.cells.get(column_among(header, "sku"), "NULL")
        names = f"unnest(['id:' || {own_id}, {sku}])" if parent != id_column else own_id
        workspace.table(
            "products", f"SELECT rowid AS number, {own_id} AS product, {names} AS named FROM {sheet.table}"
        )
    for column, condition in conditions_of(where).items():
        sheet.keep(column, condition, tally, f"drafts or hidden products, by their {column!r}")
    if parent and id_column:
        gone = f"SELECT named FROM products WHERE named IS NOT NULL AND number NOT IN (SELECT rowid FROM {sheet.table})"
        sheet.skip(f"{sheet.cells[parent]} IN ({gone})", "variants of drafts or hidden products", tally)
        workspace.db.execute(f"""
            ALTER TABLE {sheet.table} ADD COLUMN parent_id VARCHAR;
            UPDATE {sheet.table} SET parent_id = product FROM products WHERE named = {sheet.cells[parent]};
        """)
        sheet.cells[PARENT_ID] = f"coalesce(parent_id, {own_id})"
