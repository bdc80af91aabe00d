"""Creating an index and giving it replicas, within what the cluster allows.

The engine decides where a copy may go, by tier, disk and zone. So it is asked, and nodes are not counted.
"""

import re
import time
from collections.abc import Callable
from typing import Any

from core.errors import ForetypeError
from engine.client import Engine
from engine.refusals import EngineError

_COPYING_SECONDS = 600.0
# How OpenSearch refuses a number of copies that its zones cannot share equally.
_ZONES = re.compile(r"multiple of total awareness attributes \[(\d+)\]")

IndexSettings = dict[str, Any]


def create(engine: Engine, index: str, body: dict[str, Any], timeout: float | None = None) -> None:
    """Create an index unless it exists, and wait until it takes writes."""

    def send(settings: IndexSettings) -> None:
        engine.request("PUT", f"/{index}", body | {"settings": settings}, timeout=timeout)

    if engine.request("GET", f"/{index}/_alias", timeout=timeout, allow=[404]) is None:
        try:
            _send_for_all_zones(send, body["settings"])
        except EngineError as error:
            if "resource_already_exists" not in str(error):
                raise
    engine.request("GET", f"/_cluster/health/{index}?wait_for_status=yellow", timeout=timeout)


def require_nodes(engine: Engine, index: str, wanted: int | None) -> None:
    """Refuse, before a new index is loaded, more replicas than the cluster could ever hold."""
    if wanted and wanted > _replicas(engine, index) and wanted >= (nodes := _data_nodes(engine)):
        raise ForetypeError(f"replicas = {wanted} needs {wanted + 1} data nodes, and there are {nodes}.")


def replicate(engine: Engine, index: str, wanted: int | None) -> bool:
    """Add replicas, by default one if a node can take it. Return whether all that are needed were copied."""
    fewest = _replicas(engine, index)
    if wanted is not None or fewest:
        _set_replicas(engine, index, fewest if wanted is None else wanted)
        return _await_copies(engine, index)
    if _data_nodes(engine) > 1:
        _set_replicas(engine, index, 1)
        if not _await_copies(engine, index) and _is_stuck(engine, index):
            _set_replicas(engine, index, 0)  # or the cluster would stay yellow
    return True


def _send_for_all_zones(send: Callable[[IndexSettings], None], settings: IndexSettings) -> None:
    """If the copies must be a multiple of the zones, round them up to that."""
    try:
        send(settings)
    except EngineError as error:
        if not (found := _ZONES.search(str(error))):
            raise
        zones = int(found[1])

        def rounded(replicas: int) -> int:
            return replicas + -(replicas + 1) % zones

        if span := settings.get("auto_expand_replicas"):
            send(settings | {"auto_expand_replicas": f"0-{rounded(int(span.partition('-')[2]))}"})
        else:
            send(settings | {"number_of_replicas": rounded(settings["number_of_replicas"])})


def _data_nodes(engine: Engine) -> int:
    return int(engine.request("GET", "/_cluster/health")["number_of_data_nodes"])


def _replicas(engine: Engine, index: str) -> int:
    return int(engine.request("GET", f"/{index}/_settings")[index]["settings"]["index"]["number_of_replicas"])


def _set_replicas(engine: Engine, index: str, replicas: int) -> None:
    _send_for_all_zones(
        lambda settings: engine.request("PUT", f"/{index}/_settings", settings),
        {"number_of_replicas": replicas},
    )


def _await_copies(engine: Engine, index: str) -> bool:
    deadline = time.monotonic() + _COPYING_SECONDS
    while not engine.request(
        "GET", f"/_cluster/health/{index}?wait_for_status=green&timeout=1s", allow=[408]
    ):
        if _is_stuck(engine, index) or time.monotonic() > deadline:
            return False
    return True


def _is_stuck(engine: Engine, index: str) -> bool:
    """Whether nothing is being copied, and the engine says that no node may take a missing replica."""
    health = engine.request("GET", f"/_cluster/health/{index}?level=shards")["indices"][index]
    missing = [int(number) for number, shard in health["shards"].items() if shard["unassigned_shards"]]
    if health["initializing_shards"] or not missing:
        return False
    question = {"index": index, "shard": missing[0], "primary": False}
    return bool(engine.request("POST", "/_cluster/allocation/explain", question).get("can_allocate") == "no")
