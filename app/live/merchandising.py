"""Checking a pin or a boost against the live version, for the admin API and the command line alike."""

from app.http import Problem
from app.live.collection import Collection
from app.parameters import filter_of
from core.errors import ForetypeError
from core.merchandising import Boost, Pin
from core.rules import Rules
from core.text.folding import identity


def known_id(served: Collection, given: str) -> str:
    """A mistyped id must not look like a rule that works. A text that stands for one may be in any case."""
    for row_id in (given, identity(given)):
        if _has(served, row_id):
            return row_id
    if served.reader.has_every_entry:
        raise ForetypeError(f"No entry has the id {given!r}.")
    return given


def checked_boost(served: Collection, boost: Boost) -> Boost:
    if boost.id:
        return boost.model_copy(update={"id": known_id(served, boost.id)})
    try:
        return boost.model_copy(update={"filter": filter_of(boost.filter, served.facets, served.published)})
    except Problem as problem:
        raise ForetypeError(str(problem)) from None


def why_idle(pin: Pin, rules: Rules, served: Collection | None, now: float) -> str:
    """Why it shows to nobody now, if that is so."""
    if not pin.holds_at(now):
        return "not started" if pin.start and now < pin.start.timestamp() else "ended"
    if rules.blocks_text(pin.text):
        return "blocked"
    if not served:
        return ""
    overlays = served.overlays
    if pin.id:
        return (
            ""
            if _has(served, pin.id) or not served.reader.has_every_entry
            else "its entry is gone or blocked"
        )
    return "withdrawn" if overlays.is_withdrawn(pin.text) and not overlays.find(pin.text) else ""


def _has(served: Collection, row_id: str) -> bool:
    hidden = served.overlays.hidden
    return any(
        number not in hidden.get(one, ())
        for one in served.overlays.segments
        for number in one.with_id(row_id)
    )
