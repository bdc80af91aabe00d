"""Loading documents, with every item's result checked."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import msgspec

from engine.client import PASSING_STATUSES, RETRY_SECONDS, Engine
from engine.refusals import BlockedError, EngineError, refusal

BATCH_BYTES = 2 << 20
IN_FLIGHT = 2


def action(doc_id: str | int, source: bytes) -> bytes:
    """With an id, a batch that is sent twice still stores each document once."""
    return b'{"index":{"_id":%s}}\n%s\n' % (msgspec.json.encode(str(doc_id)), source)


def load(
    engine: Engine, index: str, actions: Iterable[bytes], advance: Callable[[int], None] = lambda _: None
) -> None:
    with ThreadPoolExecutor(IN_FLIGHT) as pool:
        pending: list[Future[int]] = []
        for batch in _batches(actions):
            if len(pending) == IN_FLIGHT:
                advance(pending.pop(0).result())
            pending.append(pool.submit(_send, engine, index, batch))
        for future in pending:
            advance(future.result())


def _batches(actions: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    size = 0
    for one in actions:
        batch.append(one)
        size += len(one)
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _send(engine: Engine, index: str, batch: list[bytes]) -> int:
    total = len(batch)
    path = f"/{index}/_bulk?filter_path=errors,items.*.status,items.*.error"
    for pause in RETRY_SECONDS:
        reply = engine.request("POST", path, b"".join(batch))
        if not reply["errors"]:
            return total
        results = [result for item in reply["items"] for result in item.values()]
        for result in (one for one in results if "error" in one):
            reason = f"{result['error']['type']}, {result['error'].get('reason')}"
            if isinstance(error := refusal(result["status"], f"writes to {index}", result), BlockedError):
                raise error
            if result["status"] not in PASSING_STATUSES:
                raise EngineError(f"The engine rejected a document for {index}: {reason}")
        batch = [one for one, result in zip(batch, results, strict=True) if "error" in result]
        time.sleep(pause)
    raise EngineError(
        f"The engine kept refusing the load of {index}: {reason}. Check its load and its disks."
    )
