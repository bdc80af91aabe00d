"""The console, the widget and the API description."""

from functools import cache
from pathlib import Path
from typing import Any

import rjsmin
from flask import Blueprint, Response, current_app, request

from app.routes.openapi import document

blueprint = Blueprint("pages", __name__)

# Each may use those before it.
_WIDGET_PARTS = ("styles", "rows", "lists", "popup", "tokens", "service", "box")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' https:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


@blueprint.get("/")
def console() -> Response:
    response = current_app.send_static_file("console/index.html")
    response.headers["Content-Security-Policy"] = _POLICY
    return response


@blueprint.get("/widget.js")
def widget() -> Response:
    response = Response(_widget_script(), mimetype="text/javascript")
    response.headers["Access-Control-Allow-Origin"] = "*"
    response.headers["Cache-Control"] = "public, max-age=3600"
    response.add_etag()
    response.make_conditional(request)
    return response


@blueprint.get("/openapi.json")
def openapi() -> dict[str, Any]:
    return document(current_app)


@cache
def _widget_script() -> str:
    """One script, so that a page needs one request. Its parts share a scope that the page cannot see."""
    folder = Path(str(current_app.static_folder), "widget")
    source = "\n".join((folder / f"{part}.js").read_text(encoding="utf-8") for part in _WIDGET_PARTS)
    return f"(() => {{{rjsmin.jsmin(source)}}})();"
