"""What the routes share."""

import logging
from math import inf
from typing import Any, TypeVar, cast

from flask import Response, abort, current_app, request
from pydantic import BaseModel, TypeAdapter, ValidationError

from app.callers import is_direct_and_private
from app.http import Problem, Reply
from app.node import Node
from core.settings import NAME
from engine.stores.rules import RuleBook
from engine.stores.versions import Versions

T = TypeVar("T")
Model = TypeVar("Model", bound=BaseModel)

log = logging.getLogger("foretype")

ADMIN_ROUTE: dict[str, Any] = {"security": "admin", "errors": (400, 401, 404, 409, 413, 503)}


def node() -> Node:
    return cast("Node", current_app.extensions["foretype"])


def authorization() -> bytes:
    return request.headers.get("Authorization", "").encode("latin-1")


def response_of(reply: Reply) -> Response:
    return Response(reply.body, reply.status, reply.header_pairs())


def body_as(shape: TypeAdapter[T]) -> T:
    """The content type is not looked at, since `sendBeacon` sends JSON as text/plain."""
    # A chunked body is cut there, not refused.
    if len(body := request.get_data()) >= (request.max_content_length or inf):
        abort(413)
    try:
        return shape.validate_json(body, strict=True)
    except ValidationError as error:
        faults = error.errors()
        fault = next((one for one in faults if one["type"] not in ("model_type", "list_type")), faults[0])
        place = ".".join(
            str(step) for step in fault["loc"] if isinstance(step, int) or (step.islower() and step.isalpha())
        )
        raise Problem(400, f"{place or 'The body'}: {fault['msg']}.") from None


def arguments_as(shape: type[Model]) -> Model:
    try:
        return shape.model_validate(request.args.to_dict())
    except ValidationError as error:
        raise Problem(400, "{loc[0]}: {msg}.".format_map(error.errors()[0])) from None


def versions_of(collection: str) -> Versions:
    """One that has no live version, or cannot be loaded, can still be promoted and rolled back."""
    versions = Versions(node().backend.engine, collection)
    if collection not in node().live.names() and not (NAME.fullmatch(collection) and versions.all()):
        node().live.get(collection)
    return versions


def book_of(collection: str) -> RuleBook:
    return RuleBook(versions_of(collection).state, collection)


def log_change(response: Response) -> Response:
    if request.method in ("POST", "PUT") and response.status_code < 300:
        log.info(
            "Changed by an admin", extra={"fields": {"action": request.endpoint, **(request.view_args or {})}}
        )
    return response


def require_admin() -> None:
    if not node().callers.is_admin(authorization()):
        raise Problem(401, "This needs the admin token, which `foretype token --admin` prints.")


def require_insider() -> None:
    """For the routes that name collections, which a stranger has no need to know."""
    # Browsers send an Origin for another site's page, which could be anyone's.
    direct = is_direct_and_private(request.remote_addr or "", request.headers.keys()) and not request.origin
    if not (direct or node().callers.is_admin(authorization())):
        raise Problem(401, "This needs the admin token, or a direct connection from a private address.")
