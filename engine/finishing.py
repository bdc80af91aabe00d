"""From a loaded index to one that can take traffic."""

import time

from core.index.manifest import Manifest
from engine.client import Engine
from engine.completion import complete
from engine.refusals import EngineError
from suggest.questions import Question

_MERGE_SECONDS = 6 * 3600.0
_WARM_SECONDS = 600.0
_WARM_ROUNDS = 6
_DOCUMENTS_PER_SHARD = 5_000_000  # Merging builds a shard's automaton in the heap, on one core.


def shards_for(documents: int) -> int:
    return 1 + documents // _DOCUMENTS_PER_SHARD


def refresh(engine: Engine, index: str) -> None:
    """This is when the engine builds its automata."""
    _on_all_shards(engine, f"/{index}/_refresh")


def merge(engine: Engine, index: str, manifest: Manifest) -> None:
    """Each segment is an automaton to search. Merging them is slow, and pays only if the engine is asked often."""
    refresh(engine, index)
    if not (manifest.public.is_complete and manifest.private.is_complete):
        _on_all_shards(engine, f"/{index}/_forcemerge?max_num_segments=1")


def count(engine: Engine, index: str) -> int:
    refresh(engine, index)
    return int(engine.request("GET", f"/{index}/_count")["count"])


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
    """A gateway may give up on a long task, while the engine goes on. Once that is done, asking again is quick."""
    reply = engine.request("POST", path, timeout=_MERGE_SECONDS, allow=[504])
    if reply is None:
        deadline = time.monotonic() + _MERGE_SECONDS
        while _is_merging(engine, path.split("/")[1]) and time.monotonic() < deadline:
            time.sleep(1)
        reply = engine.request("POST", path, timeout=_MERGE_SECONDS)
    if failed := reply["_shards"]["failed"]:
        raise EngineError(f"{path} failed on {failed} of {reply['_shards']['total']} shards.")


def _is_merging(engine: Engine, index: str) -> bool:
    nodes = engine.request("GET", "/_tasks?actions=indices:admin/forcemerge&detailed=true").get("nodes", {})
    return any(index in task["description"] for node in nodes.values() for task in node["tasks"].values())
