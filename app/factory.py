"""The Flask application."""

import re

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from app import logs
from app.fastpath import FastPath
from app.http import ALLOWED_HEADERS, Problem
from app.node import Node
from app.routes import admin, entries, health, insights, merchandising, pages, public
from app.routes.common import response_of
from core.errors import ForetypeError
from core.events import MAX_BODY_BYTES
from core.settings import Settings, load_settings
from engine.refusals import EngineError

_FOR_VISITORS = re.compile(r"/v1/suggest|/v1/[^/]+/[^/]+|/widget\.js|/openapi\.json|/healthz|/readyz")


def create_app(settings: Settings | None = None) -> Flask:
    logs.configure()
    app = Flask(__name__)
    app.name = "foretype"  # which also names its logger
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY_BYTES
    app.url_map.merge_slashes = False
    app.extensions["foretype"] = node = Node(settings or load_settings())
    app.wsgi_app = FastPath(node, app.wsgi_app)  # type: ignore[method-assign]
    for routes in (public, admin, merchandising, insights, entries, health, pages):
        app.register_blueprint(routes.blueprint)

    @app.before_request
    def keep_operators_routes_apart() -> None:
        port = node.settings.admin_port
        if port and request.environ["SERVER_PORT"] != str(port) and not _FOR_VISITORS.fullmatch(request.path):
            abort(404)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.setdefault("Cache-Control", "no-store")
        response.headers.setdefault("X-Content-Type-Options", "nosniff")
        if request.path.startswith("/v1/"):
            response.headers["Access-Control-Allow-Origin"] = "*"
            if request.method == "OPTIONS":
                response.headers["Access-Control-Allow-Methods"] = response.headers.get("Allow", "GET")
                response.headers["Access-Control-Allow-Headers"] = ALLOWED_HEADERS
                response.headers["Access-Control-Max-Age"] = "86400"
        return response

    @app.errorhandler(Problem)
    def problem(error: Problem) -> Response:
        return response_of(error.reply())

    @app.errorhandler(ForetypeError)
    def refusal(error: ForetypeError) -> Response:
        # The command line's way to overrule a refusal is a flag, and the API's is a field.
        detail, _, flags = str(error).partition(" If that is right, add --")
        more = {"can_force": True} if flags else {}
        return problem(Problem(503 if isinstance(error, EngineError) else 409, detail, more=more))

    @app.errorhandler(HTTPException)
    def http_error(error: HTTPException) -> Response:
        too_large = f"A body may hold {request.max_content_length:,} bytes." if error.code == 413 else None
        response = problem(Problem(error.code or 500, too_large or error.description or ""))
        response.headers.extend(header for header in error.get_headers() if header[0] != "Content-Type")
        return response

    return app
