"""Under any WSGI server, keystrokes are answered ahead of Flask's routing, which costs more than they do."""

import re
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from app.fallback.context import RequestContext
from app.http import PREFLIGHT, STATUS_LINES, Reply
from app.node import Node

_SUGGEST = re.compile(r"/v1/(?:([^/]+)/)?suggest").fullmatch


def wsgi_reply(node: Node, collection: str, environ: WSGIEnvironment) -> Reply:
    names = ("QUERY_STRING", "HTTP_IF_NONE_MATCH", "HTTP_AUTHORIZATION")
    query_string, if_none_match, authorization = (environ.get(name, "").encode("latin-1") for name in names)
    return node.suggest(collection, query_string, if_none_match, authorization, RequestContext())


class FastPath:
    """WSGI middleware that answers keystrokes itself, and passes all else on to Flask."""

    def __init__(self, node: Node, flask: WSGIApplication) -> None:
        self._node, self._flask = node, flask

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        route = _SUGGEST(environ.get("PATH_INFO", ""))
        if not route or (method := environ["REQUEST_METHOD"]) not in ("GET", "OPTIONS"):
            return self._flask(environ, start_response)
        reply = wsgi_reply(self._node, route[1] or "", environ) if method == "GET" else PREFLIGHT
        start_response(STATUS_LINES[reply.status], reply.header_pairs())
        return [reply.body]
