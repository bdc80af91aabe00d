"""Pins, boosts and synonyms. Every route needs the admin token, and a change holds on every node within 5 s."""

from contextlib import suppress

from flask import Blueprint, request
from pydantic import TypeAdapter

from app.live.merchandising import checked_boost, known_id
from app.routes import shapes
from app.routes.common import ADMIN_ROUTE, body_as, book_of, log_change, node, require_admin
from app.routes.openapi import described
from core.changes import MAX_BATCH_BYTES
from core.errors import ForetypeError
from core.merchandising import Boost, Pin

blueprint = Blueprint("merchandising", __name__, url_prefix="/admin/collections/<collection>")
blueprint.before_request(require_admin)
blueprint.after_request(log_change)

_PIN, _BOOST, _SYNONYMS = TypeAdapter(Pin), TypeAdapter(Boost), TypeAdapter(shapes.Synonyms)
_DONE = "", 204


@blueprint.post("/pin")
@described(status=204, body=_PIN, **ADMIN_ROUTE)
def pin(collection: str) -> tuple[str, int]:
    """Put a text or an entry first for a prefix. For a pin that exists, only the given fields change."""
    if (given := body_as(_PIN)).id:
        given = given.model_copy(update={"id": known_id(node().live.get(collection), given.id)})
    book_of(collection).pin(given)
    return _DONE


@blueprint.post("/unpin")
@described(status=204, body=_PIN, **ADMIN_ROUTE)
def unpin(collection: str) -> tuple[str, int]:
    """Remove a pin, or with neither a text nor an id all those for the prefix."""
    book_of(collection).unpin(body_as(_PIN))
    return _DONE


@blueprint.post("/boost")
@described(status=204, body=_BOOST, **ADMIN_ROUTE)
def boost(collection: str) -> tuple[str, int]:
    """Raise an entry, or all that meet a filter. A factor below 1 buries them."""
    book_of(collection).boost(checked_boost(node().live.get(collection), body_as(_BOOST)))
    return _DONE


@blueprint.post("/unboost")
@described(status=204, body=_BOOST, **ADMIN_ROUTE)
def unboost(collection: str) -> tuple[str, int]:
    """Remove a boost or a burial."""
    given = body_as(_BOOST)
    with suppress(ForetypeError):  # Its entry or its facet may be gone.
        given = checked_boost(node().live.get(collection), given)
    book_of(collection).unboost(given)
    return _DONE


@blueprint.get("/synonyms")
@described(shapes.Synonyms, **ADMIN_ROUTE)
def synonyms(collection: str) -> dict[str, list[str]]:
    """The live synonyms. Those of the build's file are not among them."""
    return {"synonyms": list(book_of(collection).read().synonyms)}


@blueprint.put("/synonyms")
@described(status=204, body=_SYNONYMS, **ADMIN_ROUTE)
def set_synonyms(collection: str) -> tuple[str, int]:
    """Replace all the live synonyms."""
    request.max_content_length = MAX_BATCH_BYTES
    book_of(collection).set_synonyms(body_as(_SYNONYMS).synonyms)
    return _DONE


@blueprint.post("/synonyms")
@described(status=204, body=_SYNONYMS, **ADMIN_ROUTE)
def add_synonyms(collection: str) -> tuple[str, int]:
    """Add some."""
    book_of(collection).add_synonyms(body_as(_SYNONYMS).synonyms)
    return _DONE


@blueprint.post("/synonyms/remove")
@described(status=204, body=_SYNONYMS, **ADMIN_ROUTE)
def remove_synonyms(collection: str) -> tuple[str, int]:
    """Remove some."""
    book_of(collection).remove_synonyms(body_as(_SYNONYMS).synonyms)
    return _DONE
