"""One HTTP client for Elasticsearch and OpenSearch.

It uses Elastic's transport directly: the `Elasticsearch` class above it refuses OpenSearch.
"""

import logging
import time
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import msgspec
from elastic_transport import NodeConfig, TlsError, Transport, TransportError, Urllib3HttpNode
from elastic_transport.client_utils import basic_auth_to_header, url_to_node_config

from core.errors import ForetypeError
from core.settings import Settings
from engine.refusals import BlockedError, EngineError, refusal

PATIENT = 120.0  # seconds, for all but the requests that a keystroke waits on
RETRY_SECONDS = (0.1, 0.2, 0.5, 1, 2, 4, 8, 15, 30, 30)
PASSING_STATUSES = (429, 502, 503, 504)
_CLOCK_SECONDS = 60.0  # how often the engine's clock is read
_RIGHT_CLOCK_SECONDS = 1.0

# The transport logs a traceback for each failed attempt; the outcome is raised as EngineError.
logging.getLogger("elastic_transport").setLevel(logging.CRITICAL)


class Engine:
    """A connection to one cluster. It tries the next node if one does not answer.

    A patient connection, as a command has, also waits for a fault to pass. Any request is safe to send twice:
    documents have ids, `State` knows its own write, and `scroll` counts what it reads.
    """

    def __init__(self, urls: str, settings: Settings, timeout: float = PATIENT) -> None:
        self.settings, self._timeout = settings, timeout
        self._clock: tuple[float, float] | None = None  # the engine's time, and time.monotonic() then
        nodes = [_node(url.strip(), settings) for url in urls.split(",")]
        self.urls = [f"{node.scheme}://{_host(node)}:{node.port}{node.path_prefix}" for node in nodes]
        self.prefix = settings.index_prefix
        self._is_up: bool | None = None  # None until the first request has an outcome
        self._transport = Transport(
            list(set(nodes)),
            node_class=_node_class(settings),
            max_retries=len(nodes) - 1,
            retry_on_status=(502, 503, 504),
            meta_header=False,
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
        timeout = timeout or self._timeout
        deadline, pauses = time.monotonic() + timeout, iter(RETRY_SECONDS if self._timeout >= PATIENT else ())
        while True:
            try:
                reply = self._send(method, path, body, timeout, allow)
            except EngineError as error:
                if not self._may_pass(error):
                    raise
                pause = next(pauses, timeout)
                if time.monotonic() + pause > deadline:
                    self._is_up = False  # so that cleaning up does not wait all over again
                    raise
                time.sleep(pause)
            else:
                self._is_up = True
                return reply

    def _may_pass(self, error: EngineError) -> bool:
        if error.status is None:
            return bool(self._is_up)  # An engine that has never answered most likely has another address.
        return (
            error.status in PASSING_STATUSES
            and not isinstance(error, BlockedError)
            and self._is_up is not False
        )

    def _send(self, method: str, path: str, body: Any, timeout: float, allow: Collection[int]) -> Any:
        headers = {"accept": "application/json"}
        if isinstance(body, bytes):
            headers["content-type"] = "application/x-ndjson"
        elif body is not None:
            headers["content-type"], body = "application/json", msgspec.json.encode(body)
        try:
            meta, reply = self._transport.perform_request(
                method, path, body=body, headers=headers, request_timeout=timeout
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
            raise refusal(meta.status, f"{method} {path.partition('?')[0]}", reply)
        if not isinstance(reply, dict):
            raise EngineError(f"{self} does not answer like Elasticsearch or OpenSearch. Check the URL.")
        return reply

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


def require_complete(reply: dict[str, Any], index: str) -> None:
    """Raise unless every shard answered a search. OpenSearch does not count an unassigned one as failed."""
    shards = reply["_shards"]
    if reply["timed_out"] or shards["failed"] or shards["successful"] < shards["total"]:
        raise EngineError(f"Some shards of {index} did not answer. Check the cluster's health.")


def _node_class(settings: Settings) -> type[Urllib3HttpNode]:
    if not (settings.engine_aws_region and settings.engine_url):
        return Urllib3HttpNode
    from engine.aws import signing_node

    return signing_node(settings.engine_aws_region)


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
