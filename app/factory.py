"""The Flask application."""

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from app.catalog import Catalog
from app.fastpath import WsgiFastPath, wsgi_request
from app.replies import Problem, Reply
from core.settings import Settings, load_settings


def create_app(settings: Settings | None = None) -> Flask:
    catalog = Catalog(settings or load_settings())
    catalog.start()
    app = Flask(__name__, static_folder=None)
    app.extensions["foretype"] = catalog
    app.wsgi_app = WsgiFastPath(catalog, app.wsgi_app)  # type: ignore[method-assign]

    @app.get("/v1/<collection>/suggest")
    def suggest(collection: str) -> Response:
        """The fast path answers GET; this route is for HEAD, OPTIONS and 405."""
        return _response(catalog.suggest(wsgi_request(collection, request.environ), wait=True))

    @app.get("/healthz")
    def alive() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/readyz")
    def ready() -> dict[str, str]:
        if not catalog.ready:
            raise Problem(503, "This node has not loaded its collections yet.")
        return {"status": "ready"}

    @app.after_request
    def allow_other_origins(response: Response) -> Response:
        if request.method == "OPTIONS" and request.path.startswith("/v1/"):
            response.headers["Access-Control-Allow-Origin"] = "*"
            response.headers["Access-Control-Allow-Methods"] = response.headers.get("Allow", "GET")
            response.headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type, If-None-Match"
            response.headers["Access-Control-Max-Age"] = "86400"
        return response

    @app.errorhandler(Problem)
    def problem(error: Problem) -> Response:
        return _response(error.reply())

    @app.errorhandler(HTTPException)
    def http_error(error: HTTPException) -> Response:
        response = problem(Problem(error.code or 500, error.description or ""))
        response.headers.extend(header for header in error.get_headers() if header[0] != "Content-Type")
        return response

    return app


def _response(reply: Reply) -> Response:
    return Response(reply.body, reply.status, reply.text_headers())
