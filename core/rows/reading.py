"""From the cells of one row of terms to its `Row`s. Files and puts both come through here."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import msgspec

from core.index.names import (
    GIVEN,
    GIVES,
    GROUP,
    LANGUAGE,
    SEARCHED,
    comparable,
    facet_value,
    language_code,
    locales_of,
    scope_tag,
)
from core.rows import cells
from core.rows.cells import BAD_SCOPE, BadCellError
from core.rows.row import Count, Row
from core.rows.schema import KIND, Schema
from core.rows.shops import SHOPS
from core.text.folding import identity


class RowReader:
    """Reads the rows of one kind."""

    def __init__(
        self,
        schema: Schema,
        kind: str,
        facets: Sequence[str],
        *,
        gives: Sequence[str] = (),
        given_by: str = "",
        is_attribute: bool = False,
        shop: str = "",
        written_at: float = 0.0,
    ) -> None:
        """`gives` names the columns, such as a brand, from which other sources make entries of their own.

        If this is such a source, `given_by` is its column. The cell of an attribute may list several texts.
        """
        self._schema, self._kind, self._is_other_kind = schema, kind, kind in schema.other_kinds
        self._of_kind = (facet_value(KIND, kind),) if kind else ()
        self._facets, self._gives, self._given_by, self._written_at = facets, gives, given_by, written_at
        self._texts_in, self._shop = cells.names_in if is_attribute else cells.texts_in, SHOPS.get(shop)

    def rows(
        self,
        text: str,
        count: Count | None,
        row_id: str,
        aliases: str,
        scope: str,
        language: str | None,
        region: str,
        group: str,
        data: str,
        values: Sequence[str | None],
    ) -> list[Row]:
        """One for each text in each locale. `values` are the cells of the facets, `gives` and the searched columns.

        A count or a language is None if there is no such cell.
        """
        if not (texts := self._texts_in(text)):
            return []
        if scope and not cells.scopes_in(scope):
            raise BadCellError(BAD_SCOPE)
        names = cells.aliases_in(aliases) if aliases else ()
        data, row_id = data and cells.sendable(data), row_id and cells.id_in(row_id)
        if data and self._shop:
            data = cells.as_cell(self._shop.linked(msgspec.json.decode(data)))
        facets = self._of_kind + self._facets_in(values) if values else self._of_kind
        if group and (group := comparable(group)) not in ("", "0"):  # A parent of 0 is none.
            facets += (f"{GROUP}:{scope_tag(group)}",)
        if language is not None:
            facets += (f"{LANGUAGE}:{language_code(language)}",)
        locales = ("", *locales_of(language or "", region)) if language or region else ("",)
        rows = []
        for one, weight in texts:
            own_id = (
                self._schema.qualified(self._kind, row_id or identity(one)) if self._is_other_kind else row_id
            )
            own_count = count if count is not None else 1 if weight is None else weight
            own = (*facets, f"{GIVEN}:{_link(self._given_by, one)}") if self._given_by else facets
            for locale in locales:
                rows.append(
                    Row(
                        one,
                        own_count,
                        data,
                        names,
                        locale,
                        scope,
                        "",
                        "listed",
                        own,
                        own_id,
                        self._written_at,
                    )
                )
        return rows

    def _facets_in(self, values: Sequence[str | None]) -> tuple[str, ...]:
        facets = cells.facets_in(zip(self._facets, values, strict=False))
        others = values[len(self._facets) :]
        for column, cell in zip(self._gives, others, strict=False):
            facets += _links_in(column, cell or "")
        searched = enumerate(cells.searched_in(cell or "") for cell in others[len(self._gives) :])
        return facets + tuple(f"{SEARCHED}:{place}:{text}" for place, text in searched if text)


@lru_cache(maxsize=10_000)
def _links_in(column: str, cell: str) -> tuple[str, ...]:
    with suppress(BadCellError):  # The source that reads the column reports it.
        return tuple(
            f"{GIVES}:{_link(column, text)}"
            for text, _ in dict.fromkeys(cells.texts_in(cell) + cells.names_in(cell))
        )
    return ()


def _link(column: str, text: str) -> str:
    return scope_tag(f"{column.strip().casefold()}\n{identity(text)}")
