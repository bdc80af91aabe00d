"""Latency at a fixed request rate. Each request is timed from when it was due, so a stall hides nothing."""

import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

from bench.harness import CONNECTIONS

RATE = 500
SECONDS = 10

Ask = Callable[[str], object]


def over_http(url: str, path: str) -> Callable[[], Ask]:
    def connect() -> Ask:
        connection = HTTPConnection(url.removeprefix("http://"))

        def ask(keystroke: str) -> object:
            connection.request("GET", path + keystroke)
            reply = connection.getresponse()
            if reply.status != 200:
                raise RuntimeError(f"{url} answered {reply.status}.")
            return reply.read()

        return ask

    return connect


def paced(connect: Callable[[], Ask], keystrokes: Path) -> str:
    """On the end of the trace, which no other run reaches."""
    trace, rng = keystrokes.read_text().split()[-RATE * SECONDS :], random.Random(1)
    start = time.perf_counter() + 0.2
    schedule = list(zip(sorted(start + rng.uniform(0, SECONDS) for _ in trace), trace, strict=True))

    def work(number: int) -> list[float]:
        ask, latencies = connect(), []
        for due, keystroke in schedule[number::CONNECTIONS]:
            time.sleep(max(due - time.perf_counter(), 0))
            ask(keystroke)
            latencies.append(time.perf_counter() - due)
        return latencies

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        ms = sorted(1e3 * one for some in pool.map(work, range(CONNECTIONS)) for one in some)
    return f"{RATE:8}/s  p50 {ms[len(ms) // 2]:5.1f} ms  p99 {ms[len(ms) * 99 // 100]:5.1f} ms"
