"""What the benchmarks share: a scratch engine, servers that end with their block, and wrk."""

import json
import os
import platform
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

import psutil
from prometheus_client.parser import text_string_to_metric_families

BIN = Path(sys.executable).parent
HERE = Path(__file__).parent
CONNECTIONS = 16
ROUNDS = 3  # Single runs differ by a third, so rivals take turns and the median counts.
SUGGEST = "/v1/default/suggest?q="


class Load(NamedTuple):
    """What wrk measured."""

    per_second: float
    p50_ms: float
    p99_ms: float
    failed: int

    def __str__(self) -> str:
        return f"{self.per_second:8,.0f}/s  p50 {self.p50_ms:5.1f} ms  p99 {self.p99_ms:5.1f} ms  {self.failed} failed"


def middle(loads: Sequence[Load]) -> Load:
    """The run with the median rate."""
    return sorted(loads)[len(loads) // 2]


class Service(NamedTuple):
    """A running `foretype serve`."""

    url: str
    pid: int

    def metric(self, name: str, **labels: str) -> float:
        with urlopen(f"{self.url}/metrics") as reply:
            families = text_string_to_metric_families(reply.read().decode())
        samples = (sample for family in families for sample in family.samples)
        return sum(one.value for one in samples if one.name == name and labels.items() <= one.labels.items())

    def private_mb(self) -> float:
        """Of the largest worker. Mapped files are shared, and are not counted."""
        workers = (worker.memory_info() for worker in psutil.Process(self.pid).children())
        return float(max(memory.rss - getattr(memory, "shared", 0) for memory in workers)) / 1e6


def report(label: str, *figures: object) -> None:
    print(f"{label:<42}", *figures, flush=True)


def foretype(*arguments: str | Path, **variables: str) -> str:
    done = subprocess.run(
        [BIN / "foretype", *arguments], env=os.environ | variables, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout.strip()


def timed(command: Sequence[str | Path], **variables: str) -> float:
    started = time.monotonic()
    subprocess.run(command, check=True, env=os.environ | variables)
    return time.monotonic() - started


@contextmanager
def scratch_engine() -> Iterator[str]:
    """A local engine under a home of its own, so that no benchmark can touch the user's engine or data."""
    for name in [name for name in os.environ if name.startswith("FORETYPE_") and name != "FORETYPE_CACHE"]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(prefix="foretype-bench-") as home:
        os.environ["FORETYPE_HOME"] = home
        print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
        try:
            os.environ["ENGINE_URL"] = url = foretype("engine", "url")
            yield url
        finally:
            foretype("engine", "stop")


def free_address() -> str:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


@contextmanager
def running(
    command: Sequence[str | Path], ready_url: str, **variables: str
) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(
        command, env=os.environ | variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            deadline = time.monotonic() + 120
            answers = 0
            while answers < 20:  # in a row, so that every worker is likely to be up
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{command[0]} did not start.")
                answers, before = 0, answers
                with suppress(OSError), urlopen(ready_url, timeout=30):
                    answers = before + 1
                time.sleep(0.02)
            yield server
        finally:
            server.terminate()


@contextmanager
def foretype_service(programs: Path = BIN, /, **variables: str) -> Iterator[Service]:
    address = free_address()
    with running(
        [programs / "foretype", "serve", "--bind", address], f"http://{address}/readyz", **variables
    ) as server:
        yield Service(f"http://{address}", server.pid)


@contextmanager
def plain_service() -> Iterator[str]:
    address = free_address()
    options = ["-w2", "-k", "gthread", "--threads", "4", "--log-level", "warning", "--no-control-socket"]
    with running(
        [BIN / "gunicorn", *options, "-b", address, "bench.plain_service:app"],
        f"http://{address}/suggest?q=a",
    ):
        yield f"http://{address}"


def replay(
    url: str,
    path: str,
    keystrokes: Path,
    *,
    warm_seconds: int = 10,
    options: Sequence[str] = (),
    ending: str = "",
) -> Load:
    """Warm up on the first half of the trace, and measure for 10 s on the second."""
    if not shutil.which("wrk"):
        sys.exit("The benchmark needs wrk: `apt-get install wrk` or `brew install wrk`.")
    for half, seconds in (("warm", warm_seconds), ("measure", 10)):
        command = [
            "wrk",
            "-t1",
            f"-c{CONNECTIONS}",
            f"-d{seconds}s",
            *options,
            "-s",
            f"{HERE}/replay.lua",
            url,
        ]
        done = subprocess.run(
            [*command, "--", keystrokes, path, half, ending], check=True, capture_output=True
        )
    return Load(**json.loads(done.stdout.splitlines()[-1]))
