"""Leaving out what a shop's export holds, but the shop does not show."""

from core.rows.conditions import conditions_of
from core.rows.shops import SKU, Shop, column_among
from indexer.formats.sheet import Sheet
from indexer.tally import Tally

PARENT_ID = " parent's id"  # a column that is added: a variant has no page but its parent's


def drop_hidden(sheet: Sheet, shop: Shop, where: list[str], tally: Tally) -> None:
    """Drafts and hidden products, with their variants."""
    header = list(sheet.cells)
    parent, id_column = (
        column_among(header, names) for names in (shop.parent, " ".join(shop.usual_names["id"]))
    )
    if has_parents := bool(parent and id_column):
        _note_parents(sheet, sheet.cells[id_column], sheet.cells[parent], is_own_id=parent == id_column)
    for column, condition in conditions_of(where).items():
        sheet.keep(column, condition, tally, f"drafts or hidden products, by their {column!r}")
    if has_parents:
        is_orphan = f"parent_row NOT IN (SELECT rowid FROM {sheet.table})"
        sheet.skip(f"parent_row IS NOT NULL AND {is_orphan}", "variants of drafts or hidden products", tally)


def _note_parents(sheet: Sheet, own_id: str, parent: str, *, is_own_id: bool) -> None:
    """Of several rows with one name, the first is the product, and the others are its variants or translations."""
    sku = sheet.cells.get(column_among(list(sheet.cells), SKU), "NULL")
    names = own_id if is_own_id else f"unnest(['id:' || {own_id}, {sku}])"
    named = f"SELECT rowid AS number, {own_id} AS product, {names} AS named FROM {sheet.table}"
    sheet.workspace.db.execute(f"""
        ALTER TABLE {sheet.table} ADD COLUMN parent_row BIGINT;
        ALTER TABLE {sheet.table} ADD COLUMN parent_id VARCHAR;
        UPDATE {sheet.table} SET parent_row = number, parent_id = product
        FROM (SELECT named, min(number) AS number, arg_min(product, number) AS product FROM ({named}) GROUP BY named)
        WHERE named = {parent};
    """)
    sheet.cells[PARENT_ID] = f"coalesce(parent_id, {own_id})"
