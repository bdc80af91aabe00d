"""The API that a search box calls."""

from flask import Blueprint, Response, render_template, request

from app.fastpath import wsgi_reply
from app.http import Problem
from app.parameters import parse
from app.routes import shapes
from app.routes.common import authorization, body_as, node, require_insider, response_of
from app.routes.openapi import described
from core.events import ONE_OR_MANY
from core.limits import MAX_QUERY_CHARS

blueprint = Blueprint("public", __name__, url_prefix="/v1")

_DESCRIPTION = "application/opensearchdescription+xml"


@blueprint.get("/<collection>/suggest")  # The fast path answers GET and OPTIONS, and this the rest.
@described(
    {"application/json": shapes.Suggestions, "application/x-suggestions+json": list[str | list[str]]},
    query=shapes.SuggestQuery,
    errors=(304, 400, 401, 404, 503),
    security="optional",
)
def suggest(collection: str) -> Response:
    """Suggestions for a typed text."""
    return response_of(wsgi_reply(node(), collection, request.environ))


@blueprint.get("/suggest")
@described(shapes.Sections, query=shapes.SectionsQuery, errors=(304, 400, 401), security="optional")
def sections() -> Response:
    """Several lists for one typed text."""
    return response_of(wsgi_reply(node(), "", request.environ))


@blueprint.post("/<collection>/events")
@described(
    shapes.Accepted, status=202, body=ONE_OR_MANY, errors=(400, 401, 404, 413, 429, 503), security="optional"
)
def events(collection: str) -> tuple[dict[str, int], int]:
    """Store one event, or a list of them."""
    callers = node().callers
    caller, given = callers.identify(collection, authorization()), body_as(ONE_OR_MANY)
    batch = given if isinstance(given, list) else [given]
    address = callers.address(request.remote_addr or "", ",".join(request.headers.getlist("X-Forwarded-For")))
    node().intake.store(collection, batch, caller, address)
    return {"accepted": len(batch)}, 202


@blueprint.delete("/<collection>/history")
@described(status=204, query=shapes.HistoryQuery, errors=(400, 401, 404, 429, 503), security="token")
def history(collection: str) -> tuple[str, int]:
    """Delete one of the caller's searches, or all of them."""
    if not (caller := node().callers.identify(collection, authorization())):
        raise Problem(401, "A history belongs to the user of a token.")
    parameters = dict(reversed(parse(request.query_string)))
    # A misnamed parameter must not turn the deletion of one entry into that of all.
    if parameters.keys() - {"q"} or request.get_data() or len(parameters.get("q", "")) > MAX_QUERY_CHARS:
        raise Problem(
            400,
            f"Name the entry with `?q=`, in up to {MAX_QUERY_CHARS} characters, or send nothing to delete all.",
        )
    node().intake.forget(collection, caller, parameters.get("q"))
    return "", 204


@blueprint.get("/<collection>/opensearch.xml")
@described({_DESCRIPTION: str}, errors=(401, 404, 503))
def description(collection: str) -> Response:
    """The document that adds a collection to a browser's address bar."""
    served = node().live.get(collection)
    served.require_public()
    search_url = served.reader.manifest.options.search_url
    is_behind_tls = request.headers.get("X-Forwarded-Proto", "").startswith("https")
    if is_behind_tls and node().callers.is_trusted_proxy(request.remote_addr or ""):
        request.scheme = "https"
    return Response(
        render_template("opensearch.xml", collection=collection, search_url=search_url), mimetype=_DESCRIPTION
    )


@blueprint.get("/collections")
@described(shapes.Names, errors=(401,))
def collections() -> dict[str, list[str]]:
    """The collections that answer without a token. It needs the admin token, or a private address."""
    require_insider()
    served = node().live.collections
    return {"collections": sorted(name for name in served if not served[name].reader.manifest.needs_token)}
