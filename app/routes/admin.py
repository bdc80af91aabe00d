"""The API under the console. Every route needs the admin token."""

import logging
from math import exp, inf
from typing import Any

from flask import Blueprint, Response, request
from pydantic import TypeAdapter

from app import replies
from app.counters import BUCKETS, LAYERS
from app.fallback.visit import Visit
from app.live import loading
from app.parameters import query_of
from app.routes import shapes
from app.routes.common import ADMIN_ROUTE, body_as, node, require_admin
from app.routes.openapi import described
from core.index.diff import compare
from core.rules import Pin
from engine.stores.activity import by_hour
from engine.stores.rules import RuleBook
from engine.stores.versions import Versions

blueprint = Blueprint("admin", __name__, url_prefix="/admin/collections")
log = logging.getLogger("foretype")

SHOWN_BLOCKS = 500
SHOWN_CHANGES = 20

_BLOCK, _PIN = TypeAdapter(shapes.Block), TypeAdapter(Pin)
_PROMOTION, _ROLLBACK = TypeAdapter(shapes.Promotion), TypeAdapter(shapes.Move)

blueprint.before_request(require_admin)


@blueprint.after_request
def log_change(response: Response) -> Response:
    if request.method == "POST" and response.status_code < 300:
        log.info(
            "Changed by an admin", extra={"fields": {"action": request.endpoint, **(request.view_args or {})}}
        )
    return response


def _versions(collection: str) -> Versions:
    if collection not in node().catalog.names():  # One that cannot be loaded can still be rolled back.
        node().catalog.get(collection)
    return Versions(node().backend.engine, collection)


def _book(collection: str) -> RuleBook:
    return RuleBook(_versions(collection).state, collection)


@blueprint.get("")
@described(shapes.Names, **ADMIN_ROUTE)
def collections() -> dict[str, list[str]]:
    """All the collections."""
    return {"collections": sorted(node().catalog.collections)}


@blueprint.get("/<collection>")
@described(shapes.Overview, **ADMIN_ROUTE)
def overview(collection: str) -> dict[str, Any]:
    """A collection's versions, blocks, pins and trends."""
    versions, served = _versions(collection), node().catalog.get(collection)
    history, rules = versions.history(), _book(collection).read()
    blocks = [(text, False) for text in rules.blocks] + [(text, True) for text in rules.exact]
    return shapes.Overview(
        versions=[
            shapes.VersionSummary(
                name=version.name,
                state=version.state(history),
                bytes=sum(file.size for file in version.manifest.files.values()),
                **version.manifest.model_dump(include={"created", "entries", "sources", "checks"}),
            )
            for version in reversed(versions.all())
        ],
        held=history.held,
        can_roll_back=bool(history.trail),
        blocks=[shapes.Block(text=text, exact=exact) for text, exact in sorted(blocks)[:SHOWN_BLOCKS]],
        block_count=len(blocks),
        pins=list(rules.pins),
        trends={one.text: exp(one.share) for one in served.trends if not rules.blocks_text(one.text)},
        private_searches=served.overlays.private_searches,
        facets=list(served.facets),
        waiting_changes=served.overlays.waiting_changes,
    ).model_dump(mode="json")


@blueprint.get("/<collection>/explain")
@described(shapes.Suggestions, query=shapes.Typed, **ADMIN_ROUTE)
def explain(collection: str) -> dict[str, Any]:
    """Suggestions from the unscoped rows, each with its origin and the parts of its score."""
    served = node().catalog.get(collection)
    (query, _), visit = query_of(request.query_string, served.facets), Visit()
    return replies.body(served, query, served.answer(query, visit), visit, explain=True)


@blueprint.get("/<collection>/diff")
@described(dict[str, shapes.Changes], query=shapes.VersionPair, **ADMIN_ROUTE)
def diff(collection: str) -> dict[str, Any]:
    """What entered, left and moved between two versions."""
    versions, names = _versions(collection), (request.args["before"], request.args["after"])
    before, after = (
        loading.load(
            node().settings.folder("versions", one.index), versions.engine, one.index, one.manifest
        ).public
        for one in map(versions.get, names)
    )
    return {
        kind: {"count": len(found), "first": [change._asdict() for change in found[:SHOWN_CHANGES]]}
        for kind, found in compare(before, after).items()
    }


@blueprint.get("/<collection>/stats")
@described(shapes.Stats, **ADMIN_ROUTE)
def stats(collection: str) -> dict[str, Any]:
    """This node's replies since it started, and all nodes' events in the last day."""
    totals = node().counters.totals(node().catalog.get(collection).name)
    return {
        "latency": [
            {"seconds": None if bound == inf else bound, "replies": int(totals[bound])} for bound in BUCKETS
        ],
        "layers": {layer: int(totals[layer]) for layer in LAYERS},
        "degraded": int(totals["degraded"]),
        "hours": by_hour(node().backend.events, collection, node().backend.events.now()),
    }


@blueprint.post("/<collection>/promote")
@described(status=204, body=_PROMOTION, **ADMIN_ROUTE)
def promote(collection: str) -> tuple[str, int]:
    """Make a version the live one."""
    given = body_as(_PROMOTION)
    _versions(collection).promote(given.version, force=given.force)
    return "", 204


@blueprint.post("/<collection>/rollback")
@described(shapes.VersionName, body=_ROLLBACK, **ADMIN_ROUTE)
def rollback(collection: str) -> dict[str, str]:
    """Go back to the version that was live before. The body may be left out."""
    force = bool(request.get_data()) and body_as(_ROLLBACK).force
    return {"version": _versions(collection).rollback(force=force).name}


@blueprint.post("/<collection>/block")
@described(status=204, body=_BLOCK, **ADMIN_ROUTE)
def block(collection: str) -> tuple[str, int]:
    """Block a word or phrase, or with `exact` one whole suggestion."""
    given = body_as(_BLOCK)
    _book(collection).block([given.text], exact=given.exact)
    return "", 204


@blueprint.post("/<collection>/unblock")
@described(status=204, body=_BLOCK, **ADMIN_ROUTE)
def unblock(collection: str) -> tuple[str, int, dict[str, str]]:
    """Lift a block. The header Foretype-Needs-Build says that its entries return only with the next build."""
    given = body_as(_BLOCK)
    _book(collection).unblock([given.text], exact=given.exact)
    served = node().catalog.collections.get(collection)
    needs_build = served and served.overlays.was_left_out(given.text)
    return "", 204, {"Foretype-Needs-Build": "true"} if needs_build else {}


@blueprint.post("/<collection>/pin")
@described(status=204, body=_PIN, **ADMIN_ROUTE)
def pin(collection: str) -> tuple[str, int]:
    """Put a text first for a prefix."""
    _book(collection).pin(body_as(_PIN))
    return "", 204


@blueprint.post("/<collection>/unpin")
@described(status=204, body=_PIN, **ADMIN_ROUTE)
def unpin(collection: str) -> tuple[str, int]:
    """Remove a pin."""
    given = body_as(_PIN)
    _book(collection).unpin(given.prefix, given.text)
    return "", 204
