"""The API under the console. Every route needs the admin token."""

from contextlib import suppress
from math import exp, inf
from typing import Any

import msgspec
from flask import Blueprint, request
from pydantic import TypeAdapter

from app import replies
from app.counters import BUCKETS, LAYERS
from app.fallback.context import RequestContext
from app.live import loading
from app.live.merchandising import why_idle
from app.live.why import reasons_in_a_list
from app.parameters import query_of
from app.routes import shapes
from app.routes.common import (
    ADMIN_ROUTE,
    arguments_as,
    body_as,
    book_of,
    log_change,
    node,
    require_admin,
    versions_of,
)
from app.routes.openapi import described
from core.index.diff import compare
from core.index.names import scope_tag
from core.index.segment import entries_in
from core.rows.cells import MAX_TEXT_CHARS
from core.rules import Rules
from core.text.folding import clean
from core.tokens import MAX_SCOPES
from engine.refusals import EngineError
from engine.stores.activity import by_hour, read_trends
from engine.stores.versions import collection_names
from suggest.blocked import was_left_out

blueprint = Blueprint("admin", __name__, url_prefix="/admin/collections")

SHOWN_BLOCKS = 500
SHOWN_CHANGES = 20

_BLOCK = TypeAdapter(shapes.Block)
_PROMOTION, _ROLLBACK = TypeAdapter(shapes.Promotion), TypeAdapter(shapes.Move)

blueprint.before_request(require_admin)

blueprint.after_request(log_change)


@blueprint.get("")
@described(shapes.Names, **ADMIN_ROUTE)
def collections() -> dict[str, list[str]]:
    """All the collections, also those that have no live version yet."""
    names = set(node().live.collections)
    with suppress(EngineError):
        names.update(collection_names(node().backend.engine))
    return {"collections": sorted(names)}


@blueprint.get("/<collection>")
@described(shapes.Overview, **ADMIN_ROUTE)
def overview(collection: str) -> dict[str, Any]:
    """A collection's versions, rules and trends."""
    versions, served = versions_of(collection), node().live.collections.get(collection)
    history, rules = versions.history(), book_of(collection).read()
    blocks, trends = _blocks(rules), read_trends(versions.state, collection)
    now = versions.state.now()
    current = [one for one in trends.current(now) if not rules.blocks_text(one.text)]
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
        blocks=[shapes.Block(text=text, exact=exact) for text, exact in blocks[:SHOWN_BLOCKS]],
        block_count=len(blocks),
        pins=list(rules.pins),
        idle_pins=[why_idle(pin, rules, served, now) for pin in rules.pins],
        boosts=list(rules.boosts),
        synonyms=list(rules.synonyms),
        trends={one.text: trends.shares.get(one.text, exp(one.share)) for one in current},
        private_searches=bool(served and served.overlays.private_searches),
        facets=list(served.facets if served else ()),
        waiting_changes=served.overlays.waiting_changes if served else 0,
    ).model_dump(mode="json")


@blueprint.get("/<collection>/blocks")
@described(shapes.Blocks, query=shapes.BlockPage, **ADMIN_ROUTE)
def blocks(collection: str) -> dict[str, Any]:
    """A page of the blocks that hold a text."""
    page = arguments_as(shapes.BlockPage)
    sought = page.q.strip().casefold()
    found = [block for block in _blocks(book_of(collection).read()) if sought in block[0].casefold()]
    listed = [{"text": text, "exact": exact} for text, exact in found[page.offset : page.offset + page.size]]
    return {"blocks": listed, "count": len(found)}


def _blocks(rules: Rules) -> list[tuple[str, bool]]:
    return sorted([(text, False) for text in rules.blocks] + [(text, True) for text in rules.exact])


@blueprint.get("/<collection>/explain")
@described(shapes.Explained, query=shapes.ExplainQuery, **ADMIN_ROUTE)
def explain(collection: str) -> dict[str, Any]:
    """Suggestions, each with its origin and the parts of its score."""
    served, scopes = node().live.get(collection), request.args.getlist("scope")[:MAX_SCOPES]
    query, _ = query_of(request.query_string, served, tuple(sorted(set(map(scope_tag, scopes)))))
    suggestions = served.answer(query, context := RequestContext())
    body: dict[str, Any] = msgspec.json.decode(
        replies.body(served, query, suggestions, context, explains=True)
    )
    wanted = clean(request.args.get("wanted", "")[:MAX_TEXT_CHARS])
    return body | {"wanted": reasons_in_a_list(served, query, wanted)} if wanted else body


@blueprint.get("/<collection>/diff")
@described(dict[str, shapes.Changes], query=shapes.VersionPair, **ADMIN_ROUTE)
def diff(collection: str) -> dict[str, Any]:
    """What entered, left and moved between two versions."""
    versions, names = versions_of(collection), (request.args["before"], request.args["after"])
    before, after = (
        loading.load(node().settings.folder("versions", one.index), versions.engine, one.index, one.manifest)
        for one in map(versions.get, names)
    )
    private = compare(entries_in(before.private), entries_in(after.private))
    return {
        kind: {
            "count": len(found),
            "private": len(private[kind]),
            "first": [one._asdict() for one in found[:SHOWN_CHANGES]],
        }
        for kind, found in compare(entries_in(before.public), entries_in(after.public)).items()
    }


@blueprint.get("/<collection>/stats")
@described(shapes.Stats, **ADMIN_ROUTE)
def stats(collection: str) -> dict[str, Any]:
    """This node's replies since it started, and all nodes' events in the last day."""
    totals, hours = node().counters.totals(node().live.get(collection).name), None
    with suppress(EngineError):
        hours = by_hour(node().backend.events, collection, node().backend.events.now())
    return {
        "latency": [
            {"seconds": None if bound == inf else bound, "replies": int(totals[bound])} for bound in BUCKETS
        ],
        "layers": {layer: int(totals[layer]) for layer in LAYERS},
        "degraded": int(totals["degraded"]),
        "hours": hours or [],
        "engine_answers": hours is not None,
    }


@blueprint.post("/<collection>/promote")
@described(status=204, body=_PROMOTION, **ADMIN_ROUTE)
def promote(collection: str) -> tuple[str, int]:
    """Make a version the live one."""
    given = body_as(_PROMOTION)
    versions_of(collection).promote(given.version, force=given.force, expected=given.expected)
    return "", 204


@blueprint.post("/<collection>/rollback")
@described(shapes.VersionName, body=_ROLLBACK, **ADMIN_ROUTE)
def rollback(collection: str) -> dict[str, str]:
    """Go back to the version that was live before. The body may be left out."""
    given = body_as(_ROLLBACK) if request.get_data() else shapes.Move()
    return {"version": versions_of(collection).rollback(force=given.force, expected=given.expected).name}


@blueprint.post("/<collection>/block")
@described(status=204, body=_BLOCK, **ADMIN_ROUTE)
def block(collection: str) -> tuple[str, int]:
    """Block a word or phrase, or with `exact` one whole suggestion."""
    given = body_as(_BLOCK)
    book_of(collection).block([given.text], exact=given.exact)
    return "", 204


@blueprint.post("/<collection>/unblock")
@described(status=204, body=_BLOCK, **ADMIN_ROUTE)
def unblock(collection: str) -> tuple[str, int, dict[str, str]]:
    """Lift a block. The header Foretype-Needs-Build says that its entries return only with the next build."""
    given = body_as(_BLOCK)
    book_of(collection).unblock(
        [given.text], exact=given.exact if "exact" in given.model_fields_set else None
    )
    served = node().live.collections.get(collection)
    needs_build = served and was_left_out(served.reader, given.text)
    return "", 204, {"Foretype-Needs-Build": "true"} if needs_build else {}
