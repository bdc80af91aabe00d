"""`--where`: which rows are kept."""

from collections.abc import Iterable
from typing import NamedTuple

from core.index.names import comparable
from core.rows.cells import elements_of


class Condition(NamedTuple):
    """What one column must hold. A cell may have several values, as a facet's may."""

    wanted: set[str]  # any one of these, if there are some
    unwanted: set[str]

    def holds(self, cell: str | None) -> bool:
        values = {comparable(one) for one in elements_of(cell or "", "|;\n")} or {""}
        return values.isdisjoint(self.unwanted) and not (self.wanted and values.isdisjoint(self.wanted))


def conditions_of(clauses: Iterable[str]) -> dict[str, Condition]:
    """By column. Each clause is like `status=active` or `stock!=0`."""
    conditions: dict[str, Condition] = {}
    for clause in clauses:
        column, equals, value = clause.partition("=")
        if not (equals and (name := column.removesuffix("!").strip())):
            raise ValueError("write it as COLUMN=VALUE or COLUMN!=VALUE, like status=active")
        condition = conditions.setdefault(name, Condition(set(), set()))
        (condition.unwanted if column.endswith("!") else condition.wanted).add(comparable(value))
    return conditions
