"""HTTP replies as plain data, with their headers ready to send."""

from collections.abc import Mapping
from http import HTTPStatus

import msgspec
from msgspec import Struct

STATUS_LINES = {status.value: f"{status.value} {status.phrase}" for status in HTTPStatus}

# The last four are added to a page's requests by OpenTelemetry and Sentry.
ALLOWED_HEADERS = "Authorization, Content-Type, If-None-Match, traceparent, tracestate, baggage, sentry-trace"
CORS = b"access-control-allow-origin: *\r\n"
_NO_SNIFF = b"x-content-type-options: nosniff\r\n"
JSON = b"content-type: application/json\r\n" + _NO_SNIFF
OPENSEARCH = b"content-type: application/x-suggestions+json\r\n" + _NO_SNIFF
NO_STORE = b"cache-control: no-store\r\n"
VARY = b"vary: Authorization\r\n"
PRIVATE = b"cache-control: private, no-store\r\n" + VARY
# It tells a search box to send its bucket.
IN_EXPERIMENT = b"foretype-experiment: running\r\naccess-control-expose-headers: foretype-experiment\r\n"


class Reply(Struct, gc=False):
    """A whole HTTP reply, less the headers that the server adds."""

    status: int
    headers: bytes  # They hold nothing that a client sent.
    body: bytes

    def header_pairs(self) -> list[tuple[str, str]]:
        return [line.partition(": ")[::2] for line in self.headers.decode().splitlines()]


# A browser asks this before each keystroke that has a token, since each has another URL.
PREFLIGHT = Reply(
    204,
    CORS + b"access-control-allow-methods: GET, HEAD, OPTIONS\r\nallow: GET, HEAD, OPTIONS\r\n"
    b"access-control-allow-headers: %s\r\naccess-control-max-age: 86400\r\n" % ALLOWED_HEADERS.encode(),
    b"",
)


class Problem(Exception):  # noqa: N818 (the name is RFC 9457's)
    """A refusal, sent as `application/problem+json`."""

    def __init__(
        self, status: int, detail: str, retry_after: int = 0, more: Mapping[str, object] = {}
    ) -> None:
        super().__init__(detail)
        self.status, self._retry_after, self._more = status, retry_after, more

    def reply(self) -> Reply:
        body = {
            "type": "about:blank",
            "title": HTTPStatus(self.status).phrase,
            "status": self.status,
            "detail": str(self),
            **self._more,
        }
        headers = b"content-type: application/problem+json\r\n" + CORS + NO_STORE
        if self.status == 401:
            headers += b"www-authenticate: Bearer\r\n"
        if self._retry_after:
            headers += b"retry-after: %d\r\n" % self._retry_after
        return with_body(self.status, headers, msgspec.json.encode(body))


def with_body(status: int, headers: bytes, body: bytes) -> Reply:
    return Reply(status, b"%scontent-length: %d\r\n" % (headers, len(body)), body)
