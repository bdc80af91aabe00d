"""From a loaded index to one that can take traffic."""

import time

from engine.client import Engine, EngineError
from engine.completion import Question, complete

_MERGE_SECONDS = 6 * 3600.0
_WARM_SECONDS = 600.0


def merge(engine: Engine, index: str) -> None:
    """One segment means one automaton to search for each keystroke."""
    for step in ("_refresh", "_forcemerge?max_num_segments=1"):
        _on_all_shards(engine, f"/{index}/{step}")


def count(engine: Engine, index: str) -> int:
    _on_all_shards(engine, f"/{index}/_refresh")
    return int(engine.request("GET", f"/{index}/_count")["count"])


def replicate(engine: Engine, index: str) -> None:
    """Add a replica if the cluster has a node for it, and wait until it has been copied."""
    replicas = min(engine.request("GET", "/_cluster/health")["number_of_data_nodes"] - 1, 1)
    engine.request("PUT", f"/{index}/_settings", {"number_of_replicas": replicas})
    deadline = time.monotonic() + _WARM_SECONDS
    while not engine.request(
        "GET", f"/_cluster/health/{index}?wait_for_status=green&timeout=30s", allow=[408]
    ):
        if time.monotonic() > deadline:
            raise EngineError(f"The replicas of {index} were not ready in time. Check the cluster's health.")


def warm(engine: Engine, index: str) -> None:
    """The engine loads a completion field on first use, which no keystroke should wait for."""
    complete(
        engine, index, [Question("prefix", "|", 10), Question("inner", "|warm", 10, 1, 1)], _WARM_SECONDS
    )


def _on_all_shards(engine: Engine, path: str) -> None:
    shards = engine.request("POST", path, timeout=_MERGE_SECONDS)["_shards"]
    if shards["failed"]:
        raise EngineError(f"{path} failed on {shards['failed']} of {shards['total']} shards.")
