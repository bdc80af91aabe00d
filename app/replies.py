"""HTTP replies as plain data, which Flask, WSGI and ASGI can all send."""

from http import HTTPStatus
from typing import NamedTuple

import orjson

Headers = tuple[tuple[bytes, bytes], ...]

CORS: Headers = ((b"access-control-allow-origin", b"*"),)
JSON: Headers = ((b"content-type", b"application/json"), (b"x-content-type-options", b"nosniff"))
OPENSEARCH: Headers = ((b"content-type", b"application/x-suggestions+json"), JSON[1])
NO_STORE: Headers = ((b"cache-control", b"no-store"),)
VARY: Headers = ((b"vary", b"Authorization"),)
PRIVATE: Headers = ((b"cache-control", b"private, no-store"), *VARY)


class Reply(NamedTuple):
    status: int
    headers: Headers
    body: bytes

    def text_headers(self) -> list[tuple[str, str]]:
        return [(name.decode(), value.decode()) for name, value in self.headers]


class Problem(Exception):  # noqa: N818 (the name is RFC 9457's)
    def __init__(self, status: int, detail: str, retry_after: int = 0) -> None:
        super().__init__(detail)
        self.status, self._retry_after = status, retry_after

    def reply(self) -> Reply:
        body = {
            "type": "about:blank",
            "title": HTTPStatus(self.status).phrase,
            "status": self.status,
            "detail": str(self),
        }
        headers: Headers = ((b"content-type", b"application/problem+json"), *CORS, *NO_STORE)
        if self.status == 401:
            headers += ((b"www-authenticate", b"Bearer"),)
        if self._retry_after:
            headers += ((b"retry-after", b"%d" % self._retry_after),)
        return with_body(self.status, headers, orjson.dumps(body))


def with_body(status: int, headers: Headers, body: bytes) -> Reply:
    return Reply(status, (*headers, (b"content-length", b"%d" % len(body))), body)
