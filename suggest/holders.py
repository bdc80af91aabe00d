"""Questions about entries that need no ranking."""

from collections.abc import Iterable

from core.index.keys import COUNTED
from core.index.scan import View
from core.text.terms import Term
from suggest.kernel.lookup import match
from suggest.kernel.rewrites import Column, Order, Rewrite
from suggest.kernel.top import Hit, Top, Work
from typo.choices import Choice

_FREE = Order(0, 0, 0, 0, 0)


def holder(
    views: list[View], columns: list[Column], work: Work | None = None, order: Order = _FREE
) -> Hit | None:
    """Some entry that holds a choice of each column."""
    match(top := Top(1, work), views, Rewrite(columns, order))
    return top.hits[0] if top.hits else None


def bare_columns(terms: Iterable[Term]) -> list[Column]:
    """With no other choices."""
    return [Column(term, [Choice(term)]) for term in terms]


def holds(views: list[View], *terms: Term) -> bool:
    """Whether some entry holds just these terms."""
    return holder(views, bare_columns(terms)) is not None


def listed(views: list[View]) -> list[View]:
    """The global lists, less the entries that come from what people wrote."""
    narrowed = []
    for view in views:
        if not view.locale:
            counted = view.segment.having(COUNTED)
            hidden = counted if view.hidden is None else view.hidden | counted
            narrowed.append(View(view.segment, view.accepted, hidden, view.scopes))
    return narrowed
