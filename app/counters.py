"""Counters that all the workers of one server can read. Each counts into a small mapped file of its own.

prometheus_client's multiprocess mode takes several locks for each request, and must be switched on
by a variable before it is imported, which `gunicorn wsgi:app` would leave to the user.
"""

import mmap
import os
import socket
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from time import perf_counter

import psutil

from app.fallback.context import RequestContext
from core.claims import Claim, sweep
from core.settings import Settings

BUCKETS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, float("inf"))
LAYERS = ("cache", "table", "engine")
NODE = "_node"  # for what belongs to no collection
_NAMES: tuple[str | float, ...] = (
    *BUCKETS,
    *LAYERS,
    "seconds",
    "degraded",
    "search",
    "click",
    "refused",
    "engine_errors",
)
_AT = {name: place for place, name in enumerate(_NAMES)}
_SECONDS, _DEGRADED = _AT["seconds"], _AT["degraded"]

Totals = dict[str | float, float]


class Counters:
    """One worker's counters, and the totals of all the workers under the same server."""

    def __init__(self, settings: Settings) -> None:
        root, server = settings.folder("counters"), psutil.Process(os.getppid() or os.getpid())
        self._claim = Claim(root / f"{socket.gethostname()}-{server.pid}-{server.create_time():.2f}")
        self._folder = self._claim.folder
        sweep(root)
        self._cells: dict[str, memoryview[float]] = {}

    def observe(self, collection: str, context: RequestContext) -> None:
        cells, seconds = (
            self._cells.get(collection) or self._open(collection),
            perf_counter() - context.started,
        )
        cells[bisect_left(BUCKETS, seconds)] += 1
        cells[_SECONDS] += seconds
        cells[_AT[context.layer]] += 1
        if context.degraded:
            cells[_DEGRADED] += 1

    def add(self, collection: str, name: str, amount: int = 1) -> None:
        (self._cells.get(collection) or self._open(collection))[_AT[name]] += amount

    def totals(self, collection: str) -> Totals:
        """The files of dead workers count too, so that no counter goes back."""
        files: list[Sequence[float]] = [
            array("d", f.read_bytes()) for f in self._folder.glob(f"{collection}.*")
        ]
        return {name: sum(cells[place] for cells in files if cells) for name, place in _AT.items()}

    def _open(self, collection: str) -> "memoryview[float]":
        zeros, path = bytes(8 * len(_NAMES)), self._folder / f"{collection}.{os.getpid()}"
        cells: mmap.mmap | bytearray
        try:
            with path.open("a+b", buffering=0) as file:
                file.write(zeros[file.tell() :])  # A sparse file on a full disk would kill the worker.
                cells = mmap.mmap(file.fileno(), len(zeros))
        except (OSError, ValueError):  # Then this worker goes uncounted, and keeps answering.
            cells = bytearray(zeros)
        return self._cells.setdefault(collection, memoryview(cells).cast("d"))
