"""Puts, patches and deletes. Every route needs the admin token."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from flask import Blueprint, request
from pydantic import JsonValue, TypeAdapter

from app.http import Problem
from app.live.writing import Writer
from app.routes import shapes
from app.routes.common import ADMIN_ROUTE, body_as, node, require_admin
from app.routes.openapi import described
from core.changes import MAX_BATCH, MAX_BATCH_BYTES, Change
from core.rows.cells import BadCellError
from engine.stores.journal import Journal, OvertakenError
from engine.stores.state import State

blueprint = Blueprint("entries", __name__, url_prefix="/admin/collections/<collection>/entries")
blueprint.before_request(require_admin)

T = TypeVar("T")

_ROWS: TypeAdapter[list[dict[str, JsonValue]] | dict[str, JsonValue]] = TypeAdapter(
    list[dict[str, JsonValue]] | dict[str, JsonValue]
)
_PATCH_TRIES = 20
_IDS = TypeAdapter(list[str | int])


@blueprint.put("")
@described(shapes.Put, body=_ROWS, **ADMIN_ROUTE)
def put(collection: str) -> dict[str, Any]:
    """Add or replace entries by id. One bad row refuses them all."""
    request.max_content_length = MAX_BATCH_BYTES
    writer, given = _writer(collection), body_as(_ROWS)
    changes = list(_each(given if isinstance(given, list) else [given], writer.rows.change_of))
    writer.store(changes)
    return _outcome(writer, len(changes), changes)


@blueprint.patch("")
@described(shapes.Put, body=_ROWS, **ADMIN_ROUTE)
def patch(collection: str) -> dict[str, Any]:
    """Change some fields of entries, and keep the rest. One bad row refuses them all."""
    request.max_content_length = MAX_BATCH_BYTES
    rows = given if isinstance(given := body_as(_ROWS), list) else [given]
    for _ in range(_PATCH_TRIES):
        writer = _writer(collection)
        changes = [change for some in _each(rows, writer.patches_of) for change in some]
        with suppress(OvertakenError):
            writer.store_patches(changes)
            return _outcome(writer, len(rows), changes)
    raise Problem(409, "Others keep changing these rows, so nothing was changed. Try again.")


def _outcome(writer: Writer, rows: int, changes: Sequence[Change]) -> dict[str, Any]:
    reply = {"accepted": rows, "left_out": sorted(writer.rows.left_out)}
    deleted = [change.id for change in changes if not change.names]
    return reply | {"deleted": deleted} if deleted else reply


@blueprint.delete("")
@described(status=204, query=shapes.Narrowing, body=_IDS, **ADMIN_ROUTE)
def delete_many(collection: str) -> tuple[str, int]:
    """Remove the entries with any of these ids."""
    return _delete(collection, body_as(_IDS))


@blueprint.delete("/<path:id>")
@described(status=204, query=shapes.Narrowing, **ADMIN_ROUTE)
def delete(collection: str, id: str) -> tuple[str, int]:
    """Remove the entries with an id."""
    return _delete(collection, [id])


def _delete(collection: str, ids: Sequence[str | int]) -> tuple[str, int]:
    writer = _writer(collection)
    if (
        unknown := request.args.keys() - shapes.Narrowing.model_fields.keys()
    ):  # It would delete more than is meant.
        raise Problem(400, f"{min(unknown)[:40]!r} is no parameter. A delete takes `language` and `scope`.")
    read = partial(
        writer.deletes_of, language=request.args.get("language"), scopes=request.args.getlist("scope")
    )
    writer.store([change for some in _each(ids, read) for change in some])
    return "", 204


def _writer(collection: str) -> Writer:
    served = node().live.get(collection)
    return Writer(Journal(State(node().backend.engine), collection), served.overlays)


def _each(given: Sequence[Any], read: Callable[[Any], T]) -> Iterator[T]:
    if len(given) > MAX_BATCH:
        raise Problem(400, f"A batch may have {MAX_BATCH:,} items, and this one has {len(given):,}.")
    for place, item in enumerate(given):
        try:
            yield read(item)
        except BadCellError as error:
            raise Problem(400, f"Item {place}, counting from 0: {error}. Nothing was changed.") from None
