"""From a loaded index to one that can take traffic."""

import time

from core.errors import ForetypeError
from core.index.manifest import Manifest
from engine.client import Engine, EngineError
from engine.completion import complete
from suggest.questions import Question

_MERGE_SECONDS = 6 * 3600.0
_WARM_SECONDS = 600.0
_WARM_ROUNDS = 6
_FEW_SEGMENTS = 8
_DOCUMENTS_PER_SHARD = 5_000_000  # Merging builds a shard's automaton in the heap, on one core.


def shards_for(documents: int) -> int:
    return 1 + documents // _DOCUMENTS_PER_SHARD


def refresh(engine: Engine, index: str) -> None:
    """This is when the engine builds its automata."""
    _on_all_shards(engine, f"/{index}/_refresh")


def merge(engine: Engine, index: str, manifest: Manifest) -> None:
    """Each segment is an automaton to search. The last merges are slow, and pay only if the engine is asked often."""
    in_tables = manifest.public.whole and manifest.private.whole
    _on_all_shards(engine, f"/{index}/_forcemerge?max_num_segments={_FEW_SEGMENTS if in_tables else 1}")


def count(engine: Engine, index: str) -> int:
    refresh(engine, index)
    return int(engine.request("GET", f"/{index}/_count")["count"])


def replicate(engine: Engine, index: str, wanted: int | None) -> None:
    """Add replicas, by default one if there is a node for it, and wait until they have been copied."""
    spare_nodes = engine.request("GET", "/_cluster/health")["number_of_data_nodes"] - 1
    if wanted and wanted > spare_nodes:
        raise ForetypeError(
            f"replicas = {wanted} needs {wanted + 1} data nodes, and there are {spare_nodes + 1}."
        )
    replicas = min(spare_nodes, 1) if wanted is None else wanted
    engine.request("PUT", f"/{index}/_settings", {"number_of_replicas": replicas})
    deadline = time.monotonic() + _WARM_SECONDS
    while not engine.request(
        "GET", f"/_cluster/health/{index}?wait_for_status=green&timeout=30s", allow=[408]
    ):
        if time.monotonic() > deadline:
            raise EngineError(f"The replicas of {index} were not ready in time. Check the cluster's health.")


def warm(engine: Engine, index: str) -> None:
    """The engine loads a completion field on first use, which no keystroke should wait for."""
    questions = [
        question
        for scopes in ((), ("warm",))
        for question in (
            Question("prefix", "|", 10, scopes=scopes),
            Question("inner", "|warmer", 10, 2, 1, scopes),
        )
    ]
    for _ in range(_WARM_ROUNDS):  # Each may go to another replica.
        complete(engine, index, questions, _WARM_SECONDS)


def _on_all_shards(engine: Engine, path: str) -> None:
    shards = engine.request("POST", path, timeout=_MERGE_SECONDS)["_shards"]
    if shards["failed"]:
        raise EngineError(f"{path} failed on {shards['failed']} of {shards['total']} shards.")
