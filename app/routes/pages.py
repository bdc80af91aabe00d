"""The console, the widget and the API description."""

from typing import Any

from flask import Blueprint, Response, current_app, send_from_directory

from app.routes.openapi import document

blueprint = Blueprint("pages", __name__)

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
    response = send_from_directory(str(current_app.static_folder), "widget.js", max_age=3600)
    response.headers["Access-Control-Allow-Origin"] = "*"
    return response


@blueprint.get("/openapi.json")
def openapi() -> dict[str, Any]:
    return document(current_app)
