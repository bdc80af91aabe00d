"""One HTTP client for Elasticsearch and OpenSearch.

It uses Elastic's transport directly: the `Elasticsearch` class above it refuses OpenSearch.
"""

import logging
import time
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import msgspec
from elastic_transport import NodeConfig, TlsError, Transport, TransportError
from elastic_transport.client_utils import basic_auth_to_header, url_to_node_config

from core.errors import ForetypeError
from core.settings import Settings

PATIENT = 120.0  # seconds, for all but the requests that a keystroke waits on
_CLOCK_SECONDS = 60.0  # how often the engine's clock is read
_RIGHT_CLOCK_SECONDS = 1.0

# The transport logs a traceback for each failed attempt; the outcome is raised as EngineError.
logging.getLogger("elastic_transport").setLevel(logging.CRITICAL)


class EngineError(ForetypeError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Engine:
    """A connection to one cluster. It tries the next node if one does not answer."""

    def __init__(self, urls: str, settings: Settings, timeout: float = PATIENT) -> None:
        self.settings, self._timeout = settings, timeout
        self._clock: tuple[float, float] | None = None  # the engine's time, and time.monotonic() then
        nodes = [_node(url.strip(), settings) for url in urls.split(",")]
        self.urls = [f"{node.scheme}://{_host(node)}:{node.port}{node.path_prefix}" for node in nodes]
        self.prefix = settings.index_prefix
        self._transport = Transport(
            list(set(nodes)), max_retries=len(nodes) - 1, retry_on_status=(502, 503, 504), meta_header=False
        )

    def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        timeout: float | None = None,
        allow: Collection[int] = (),
    ) -> Any:
        """Return the reply's JSON, or None for a status in `allow`. Bytes are sent as JSON Lines."""
        headers = {"accept": "application/json"}
        if isinstance(body, bytes):
            headers["content-type"] = "application/x-ndjson"
        elif body is not None:
            headers["content-type"], body = "application/json", msgspec.json.encode(body)
        try:
            meta, reply = self._transport.perform_request(
                method, path, body=body, headers=headers, request_timeout=timeout or self._timeout
            )
        except TlsError:
            raise EngineError(
                f"TLS with the engine at {self} failed. If a private authority signed its certificate, "
                "name that authority's file in FORETYPE_ENGINE_CA_FILE."
            ) from None
        except TransportError as error:
            raise EngineError(
                f"The engine at {self} did not answer ({type(error).__name__}). "
                "Check that it runs, and FORETYPE_ENGINE_URL."
            ) from None
        if meta.status in allow:
            return None
        if meta.status >= 300:
            raise EngineError(
                self._refusal(meta.status, f"{method} {path.partition('?')[0]}", reply), meta.status
            )
        if not isinstance(reply, dict):
            raise EngineError(f"{self} does not answer like Elasticsearch or OpenSearch. Check the URL.")
        return reply

    def create(self, index: str, body: dict[str, Any], timeout: float | None = None) -> None:
        """Create an index unless it exists, and wait until it takes writes."""
        if self.request("GET", f"/{index}/_alias", timeout=timeout, allow=[404]) is None:
            try:
                self.request("PUT", f"/{index}", body, timeout=timeout)
            except EngineError as error:
                if "resource_already_exists" not in str(error):
                    raise
        self.request("GET", f"/_cluster/health/{index}?wait_for_status=yellow", timeout=timeout)

    def now(self, timeout: float | None = None) -> float:
        """The time on the engine, in seconds. All nodes and indexers go by it, whatever their own clocks say."""
        if self._clock is None or time.monotonic() - self._clock[1] > _CLOCK_SECONDS:
            reply = self.request("GET", "/_nodes/_local/stats/process", timeout=timeout)
            if not reply.get("nodes"):
                raise EngineError(f"The engine at {self} did not tell its time.")
            [node] = reply["nodes"].values()
            self._clock = node["timestamp"] / 1000, time.monotonic()
        return self.estimated_now()

    def estimated_now(self) -> float:
        """Like `now`, without asking. It is this machine's time until the engine has answered once."""
        if self._clock is None:
            return time.time()
        then, asked = self._clock
        estimate, own = then + time.monotonic() - asked, time.time()
        # A right clock orders the events of several workers better than their estimates do.
        return own if abs(own - estimate) < _RIGHT_CLOCK_SECONDS else estimate

    def close(self) -> None:
        self._transport.close()

    def __str__(self) -> str:
        return ", ".join(self.urls)

    def _refusal(self, status: int, request: str, reply: Any) -> str:
        if status == 401:
            return (
                f"The engine at {self} refused the credentials. Set FORETYPE_ENGINE_API_KEY, "
                "or FORETYPE_ENGINE_USER and FORETYPE_ENGINE_PASSWORD."
            )
        if status == 403:  # The engine's own reason names the user or the key.
            return f"The engine forbids {request}. Grant the privileges in docs/operations.md."
        error = reply.get("error") if isinstance(reply, dict) else None
        reason = f": {error.get('type')}, {error.get('reason')}" if isinstance(error, dict) else "."
        return f"The engine answered {request} with status {status}{reason}"


def require_complete(reply: dict[str, Any], index: str) -> None:
    """Raise unless every shard answered a search. OpenSearch does not count an unassigned one as failed."""
    shards = reply["_shards"]
    if reply["timed_out"] or shards["failed"] or shards["successful"] < shards["total"]:
        raise EngineError(f"Some shards of {index} did not answer. Check the cluster's health.")


def _host(node: NodeConfig) -> str:
    return f"[{node.host}]" if ":" in node.host else node.host


def _node(url: str, settings: Settings) -> NodeConfig:
    try:
        node = url_to_node_config(url, use_default_ports_for_scheme=True)
        if "@" in node.path_prefix or node.scheme not in ("http", "https"):
            raise ValueError
    except ValueError:  # Its message may quote the password.
        raise ForetypeError(
            "FORETYPE_ENGINE_URL must be like https://host:9200, with commas between several nodes. "
            "Percent-encode a password in it, or use FORETYPE_ENGINE_PASSWORD."
        ) from None
    headers = dict(node.headers)
    is_local_node = "authorization" in headers and not settings.engine_url  # It has a password of its own.
    if settings.engine_api_key and not is_local_node:
        headers["authorization"] = f"ApiKey {settings.engine_api_key.get_secret_value().strip()}"
    elif settings.engine_user and not is_local_node:
        password = settings.engine_password.get_secret_value() if settings.engine_password else ""
        headers["authorization"] = basic_auth_to_header((settings.engine_user, password))
    if settings.engine_ca_file and node.scheme == "https":
        if not settings.engine_ca_file.is_file():
            raise ForetypeError(
                f"FORETYPE_ENGINE_CA_FILE names {settings.engine_ca_file}, which is not a file."
            )
        node = replace(node, ca_certs=str(settings.engine_ca_file))
    return replace(node, headers=headers, connections_per_node=16)
