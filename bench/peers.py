"""What else could answer the same keystrokes, and Foretype in other settings."""

import os
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import redis

from bench import meilisearch
from bench.edge import nginx
from bench.harness import SUGGEST, foretype, foretype_service, free_address, replay, report, running
from bench.paced import paced
from bench.ranking import over_http, score

REDISEARCH = Path(os.environ.get("REDISEARCH", "/usr/lib/redis/modules/redisearch.so"))
PIPELINED = 30_000


def peers(folder: Path) -> None:
    from bench.plain_service import CREDENTIALS, ENGINE  # here, since it reads ENGINE_URL

    keystrokes = folder / "keystrokes.txt"
    for label, options in (("exact", ""), ("fuzzy", ',"fuzzy":{"unicode_aware":true}')):
        path = (
            "/plain/_search?filter_path=suggest.*.options.text&source_content_type=application/json&source="
        )
        path += quote('{"_source":false,"suggest":{"s":{"prefix":"')
        ending = quote(f'","completion":{{"field":"text","size":10{options}}}}}}}}}')
        password = ["-H", f"Authorization: {CREDENTIALS['authorization']}"]
        address = f"http://{ENGINE.host}:{ENGINE.port}"
        report(f"engine alone, {label}", replay(address, path, keystrokes, options=password, ending=ending))

    address = free_address()
    with running([sys.executable, "-m", "bench.ceiling", address], f"http://{address}{SUGGEST}"):
        report("a constant reply", replay(f"http://{address}", SUGGEST, keystrokes, warm_seconds=1))

    if shutil.which("nginx"):
        with foretype_service() as service, nginx(service.url) as (url, log):
            load = replay(url, SUGGEST, keystrokes)
            lines = log.read_text().splitlines()[-int(load.per_second * 10) :]
            hits = Counter(line.split()[-2] for line in lines)["HIT"] / len(lines)
        report("Foretype behind nginx", load, f" the edge absorbs {hits:.0%}")
    else:
        report("Foretype behind nginx", "not run: nginx is not installed")

    if REDISEARCH.exists():
        _redisearch(folder)
    else:
        report("RediSearch", "not run: install redis-redisearch, or name its module in REDISEARCH")

    foretype("index", "terms", folder / "phrases.tsv", "-c", "no-table", FORETYPE_TABLE_BUDGET="0")
    with foretype_service() as service:
        load = replay(service.url, "/v1/no-table/suggest?q=", keystrokes, warm_seconds=30)
        report(
            "Foretype with its table off", load, f" {service.metric('foretype_degraded_total'):.0f} degraded"
        )


def beside_meilisearch(folder: Path) -> None:
    if not meilisearch.PROGRAM:
        report("Meilisearch", "not run: install it, or name its program in MEILISEARCH")
        return
    rows = (line.split("\t") for line in (folder / "phrases.tsv").read_text().splitlines()[1:])
    corpus = {text: int(count) for text, count in rows}
    with meilisearch.server(meilisearch.PROGRAM) as url:
        started = time.monotonic()
        path = meilisearch.load(url, "phrases", corpus)
        built = f" built in {time.monotonic() - started:.0f} s"
        report("Meilisearch", replay(url, path, folder / "keystrokes.txt"), built)
        report("  ranking", score(over_http(url + path, "hits"), folder / "cases.tsv"))


def _redisearch(folder: Path) -> None:
    keystrokes = folder / "keystrokes.txt"
    with _redis_server() as client:
        rows = (line.split("\t") for line in (folder / "phrases.tsv").read_text().splitlines()[1:])
        _pipe(client, [("FT.SUGADD", "s", *row) for row in rows])
        trace = [unquote(one) for one in keystrokes.read_text().split()]
        trace = trace[len(trace) // 2 :][:PIPELINED]
        for label, flags in (("exact", ("MAX", "10")), ("fuzzy", ("FUZZY", "MAX", "10"))):

            def suggest(typed: str, flags: tuple[str, ...] = flags) -> list[str]:
                return client.execute_command("FT.SUGGET", "s", unquote(typed), *flags) or []

            # wrk speaks only HTTP. One pipelined connection flatters Redis a little.
            rate = PIPELINED / _pipe(client, [("FT.SUGGET", "s", typed, *flags) for typed in trace])
            report(f"RediSearch FT.SUGGET, {label}", f"{rate:8,.0f}/s  pipelined")
            report("  at a fixed rate", paced(lambda: suggest, keystrokes))
            report("  ranking", score(suggest, folder / "cases.tsv"))


def _pipe(client: Any, commands: list[tuple[str, ...]]) -> float:
    """Seconds to run the commands."""
    packed = b"".join(redis.Connection(protocol=2).pack_commands(commands))  # type: ignore[no-untyped-call]
    started = time.monotonic()
    port = str(client.get_connection_kwargs()["port"])
    subprocess.run(["redis-cli", "-p", port, "--pipe"], input=packed, check=True, capture_output=True)
    return time.monotonic() - started


@contextmanager
def _redis_server() -> Iterator[Any]:
    host, port = free_address().split(":")
    command = ["redis-server", "--bind", host, "--port", port, "--save", "", "--loadmodule", str(REDISEARCH)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            client = redis.Redis(host, int(port), decode_responses=True, protocol=2)
            while server.poll() is None:
                with suppress(redis.ConnectionError):
                    client.ping()
                    break
            yield client
        finally:
            server.kill()
