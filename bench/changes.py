"""What waiting changes and a stream of further ones cost, and how soon a put holds on every worker."""

import json
import random
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import count
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from bench.harness import ROUNDS, SUGGEST, Service, foretype, foretype_service, middle, replay, report

WAITING, LARGE_PUT = 50_000, 99_000
PER_SECOND, BATCH = 100, 10
BLOCKS = 100_000 - 10

_PATH = "/v1/changing/suggest?q="
_PROBES = 12  # connections. All land on one of two workers once in 2,000 times.


class Stream:
    """Half its changes add a phrase, one in ten of them with a new word. The rest replace or delete one."""

    def __init__(self, phrases: Path) -> None:
        self._rows = [line.split("\t") for line in phrases.read_text().splitlines()[1:]]
        self._rng, self._ids = random.Random(1), count()
        self._headers = {"Authorization": f"Bearer {foretype('token', '--admin')}"}

    def send(self, service: Service, size: int, *more: dict[str, Any]) -> None:
        picked = [(self._rng.random(), self._rng.choice(self._rows)) for _ in range(size)]
        rows = [self._row(dice, text, int(old)) for dice, (text, old) in picked if dice < 0.9]
        self.call(service, "PUT", "entries", [*rows, *more])
        if gone := [text for dice, (text, _) in picked if dice >= 0.9]:
            self.call(service, "DELETE", "entries", gone)

    def call(self, service: Service, method: str, path: str, body: object) -> None:
        with closing(HTTPConnection(service.url.removeprefix("http://"))) as connection:
            connection.request(method, f"/admin/collections/changing/{path}", json.dumps(body), self._headers)
            if (reply := connection.getresponse()).status >= 300:
                raise RuntimeError(reply.read())

    def _row(self, dice: float, text: str, old: int) -> dict[str, Any]:
        if dice >= 0.5:
            return {"text": text, "count": old + 1}
        new_word = "".join(self._rng.choices("abcdefghiklmnoprstu", k=8))
        word = new_word if dice < 0.05 else self._rng.choice(self._rows)[0].split()[0]
        return {"id": f"n{next(self._ids)}", "text": f"{text} {word}", "count": old}


def changes(folder: Path) -> None:
    keystrokes = folder / "keystrokes.txt"
    foretype("index", "terms", folder / "phrases.tsv", "-c", "changing")
    stream = Stream(folder / "phrases.tsv")
    with foretype_service() as service:
        for _ in range(WAITING // 1_000):
            stream.send(service, 1_000)
        with _streaming(stream, service, []):
            time.sleep(30)  # The engine compiles its write path meanwhile.
    quiet, busy = [], []
    delays: list[float] = []
    for _ in range(ROUNDS):
        started = time.monotonic()
        with foretype_service() as service:
            ready = time.monotonic() - started
            quiet.append(replay(service.url, SUGGEST, keystrokes))
            with _streaming(stream, service, delays):
                busy.append(replay(service.url, _PATH, keystrokes))
            memory = service.private_mb()
    report("with no changes", without := middle(quiet))
    rate = middle(busy).per_second / without.per_second
    report(f"{WAITING:,} waiting, {PER_SECOND} more a second", middle(busy), f" {rate:.0%}")
    report(
        "  from a put to every worker",
        f"p50 {median(delays):.1f} s, p99 {quantiles(delays, n=100, method='inclusive')[-1]:.1f} s, of {len(delays)}",
    )
    report("  ready after a restart", f"{ready:.0f} s; a worker's private memory is {memory:.0f} MB")
    started = time.monotonic()
    foretype("fold", "-c", "changing")
    report("  folding them", f"{time.monotonic() - started:.0f} s")
    _block_after_a_large_put(folder, stream)
    _one_more_block(folder, stream)
    foretype("drop", "-c", "changing", "--yes")


@contextmanager
def _streaming(stream: Stream, service: Service, delays: list[float]) -> Iterator[None]:
    """Every fourth batch has a marker, which is then looked for on several connections."""
    stop = threading.Event()
    markers: dict[str, float] = {}  # each with the time that it was sent
    threads = [
        threading.Thread(target=_write, args=(stream, service, stop, markers), daemon=True),
        threading.Thread(target=_watch, args=(service, stop, markers, delays), daemon=True),
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join(30)
    if markers:
        raise RuntimeError(f"{len(markers)} puts did not reach every worker.")


def _write(stream: Stream, service: Service, stop: threading.Event, markers: dict[str, float]) -> None:
    started = time.monotonic()
    for number in count():
        if stop.wait(max(started + number * BATCH / PER_SECOND - time.monotonic(), 0)):
            return
        marker, sent = f"marker {time.monotonic_ns()}", time.monotonic()
        stream.send(service, BATCH, *([] if number % 4 else [{"text": marker}]))
        if not number % 4:
            markers[marker] = sent


def _watch(service: Service, stop: threading.Event, markers: dict[str, float], delays: list[float]) -> None:
    probes = [HTTPConnection(service.url.removeprefix("http://")) for _ in range(_PROBES)]
    while markers or not stop.is_set():
        time.sleep(0.05)
        while (marker := min(markers.copy(), default=None)) and all(_shows(one, marker) for one in probes):
            delays.append(time.monotonic() - markers.pop(marker))


def _shows(connection: HTTPConnection, text: str) -> bool:
    connection.request("GET", _PATH + text.replace(" ", "+"))
    return any(one["text"] == text for one in json.load(connection.getresponse())["suggestions"])


def _block_after_a_large_put(folder: Path, stream: Stream) -> None:
    """The blocks are made once the command has stored the rows, while the node is still applying them."""
    phrases = [line.split("\t")[0] for line in (folder / "phrases.tsv").read_text().splitlines()[1:]]
    texts = [f"{text} {n}" for n, text in enumerate(random.Random(1).sample(phrases, LARGE_PUT))]
    with tempfile.NamedTemporaryFile("w", suffix=".tsv") as file, foretype_service() as service:
        file.write("text\tcount\n" + "".join(f"{text}\t2\n" for text in texts))
        file.flush()

        def seconds_until(text: str, *, is_shown: bool) -> float:
            started = time.monotonic()
            for _ in range(_PROBES):
                with closing(HTTPConnection(service.url.removeprefix("http://"))) as probe:
                    while _shows(probe, text) != is_shown:
                        time.sleep(0.05)
            return time.monotonic() - started

        started, delays = time.monotonic(), []
        foretype("put", file.name, "-c", "changing")
        stored = time.monotonic()
        for text in [one for one in phrases if one.count(" ") == 2][:3]:
            stream.call(service, "POST", "block", {"text": text})
            delays.append(seconds_until(text, is_shown=False))
        seconds_until(texts[-1], is_shown=True)
        report(
            f"a put of {LARGE_PUT:,} rows",
            f"stored in {stored - started:.0f} s, live {time.monotonic() - stored:.0f} s later",
        )
        report(
            "  a block meanwhile",
            f"held within {max(delays):.1f} s; a worker has {service.private_mb():.0f} MB",
        )


def _one_more_block(folder: Path, stream: Stream) -> None:
    phrases = [line.split("\t")[0] for line in (folder / "phrases.tsv").read_text().splitlines()[1:]]
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(
            "\n".join(random.Random(1).sample([text for text in phrases if text.count(" ") > 2], BLOCKS))
        )
        file.flush()
        foretype("block", "--file", file.name, "-c", "changing")
    with foretype_service() as service, closing(HTTPConnection(service.url.removeprefix("http://"))) as probe:
        _shows(probe, "a")
        blocker = threading.Thread(target=_block_three, args=(stream, service))
        blocker.start()
        slowest, deadline = 0.0, time.monotonic() + 5
        while (started := time.monotonic()) < deadline:
            _shows(probe, "a")
            slowest = max(slowest, time.monotonic() - started)
        blocker.join()
    report("three more blocks on 100,000", f"the slowest keystroke meanwhile took {slowest * 1_000:.0f} ms")


def _block_three(stream: Stream, service: Service) -> None:
    for number in range(3):
        stream.call(service, "POST", "block", {"text": f"blocked {number}"})
