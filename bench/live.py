"""What tokens, trends and blocks cost, how fast events are stored, and how soon they become a trend."""

import json
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote
from urllib.request import Request, urlopen

from bench.harness import (
    CONNECTIONS,
    ROUNDS,
    SUGGEST,
    Load,
    Service,
    foretype,
    foretype_service,
    middle,
    replay,
    report,
)

PRIVATE_ROWS = 100_000
TRENDS, BLOCKS, PEOPLE = 1_000, 10_000, 10
# The benchmark plays a proxy, so that it can speak for many people.
_AS_PROXY = {"FORETYPE_TRUSTED_PROXIES": "127.0.0.1", "FORETYPE_EVENTS_PER_MINUTE": "100000000"}


def tokens(folder: Path) -> None:
    """The same phrases as the plain service has, and private variants of the most popular in 500 scopes."""
    lines = (folder / "phrases.tsv").read_text().splitlines()[1:]
    with tempfile.NamedTemporaryFile("w", suffix=".tsv") as file:
        file.write("text\tcount\tscope\n")
        file.writelines(f"{line}\t\n" for line in lines)
        for n, line in enumerate(lines[:PRIVATE_ROWS]):
            text, count = line.split("\t")
            file.write(f"{text} memo\t{count}\tC{n % 500:010}\n")
        file.flush()
        foretype("index", "terms", file.name, "-c", "scoped")
    loads: dict[int, list[Load]] = {0: [], 100: [], 500: []}
    degraded = 0.0
    for scopes in list(loads) * ROUNDS:
        token = foretype(
            "token", "-c", "scoped", "--user", "u", *(f"--scope=C{n:010}" for n in range(scopes))
        )
        header = ["-H", f"Authorization: Bearer {token}"] if scopes else []
        with foretype_service() as service:
            loads[scopes].append(
                replay(service.url, "/v1/scoped/suggest?q=", folder / "keystrokes.txt", options=header)
            )
            degraded += service.metric("foretype_degraded_total")
    for scopes, some in loads.items():
        label = f"a token with {scopes} scopes" if scopes else "no token"
        report(label, middle(some), f" {middle(some).per_second / middle(loads[0]).per_second:.0%}")
    report("  degraded replies", f"{degraded:.0f}")


def overlays(folder: Path) -> None:
    """The copy with trends and blocks has an index prefix of its own, so that the baseline knows nothing of them."""
    phrases = [line.split("\t")[0] for line in (folder / "phrases.tsv").read_text().splitlines()[1:]]
    rng = random.Random(1)
    blocks = rng.sample([text for text in phrases if text.count(" ") > 1], BLOCKS)
    rising = rng.sample(phrases, 2 * TRENDS)  # The filters drop a few.
    overlaid = {"FORETYPE_INDEX_PREFIX": "overlaid"}
    foretype("index", "terms", folder / "phrases.tsv", **overlaid)
    with tempfile.NamedTemporaryFile("w") as file:
        file.write("\n".join(blocks))
        file.flush()
        foretype("block", "--file", file.name, **overlaid)
    with foretype_service(**_AS_PROXY, **overlaid) as service:
        for person in range(PEOPLE):
            for start in range(0, len(rising), 100):
                _post(service, "default", rising[start : start + 100], person)
        while _live_trends(service) < TRENDS:
            time.sleep(0.5)
    bare: list[Load] = []
    busy: list[Load] = []
    for loads, variables in [(bare, {}), (busy, overlaid)] * ROUNDS:
        with foretype_service(**variables) as service:
            loads.append(replay(service.url, SUGGEST, folder / "keystrokes.txt"))
            if variables and _live_trends(service) < TRENDS:
                raise RuntimeError("The trends ended before the benchmark did.")
    share = middle(busy).per_second / middle(bare).per_second
    report("no trends or blocks", middle(bare))
    report(f"{TRENDS:,} trends and {BLOCKS:,} blocks", middle(busy), f" {share:.0%}")


def events(folder: Path) -> None:
    topics = ("solar eclipse", "lunar eclipse", "meteor shower")
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        file.write("text,count\nlamp,1e9\n" + "".join(f"{topic},1\n" for topic in topics))
        file.flush()
        foretype("index", "terms", file.name, "-c", "events")
    with foretype_service(**_AS_PROXY) as service:
        for size in (100, 1):
            deadline = time.monotonic() + 10

            def send(person: int, size: int = size, deadline: float = deadline) -> int:
                stored = 0
                while time.monotonic() < deadline:
                    stored += _post(
                        service, "events", [f"p{person} n{stored + n}" for n in range(size)], person
                    )
                return stored

            with ThreadPoolExecutor(CONNECTIONS) as pool:
                report(
                    f"events stored, {size} a request",
                    f"{sum(pool.map(send, range(CONNECTIONS))) / 10:8,.0f}/s",
                )
        delays = []
        for text in topics:
            for person in range(PEOPLE):
                _post(service, "events", [text], person)
            sent = time.monotonic()
            while not all(_is_trending(service, text) for _ in range(16)):  # so that every worker is asked
                time.sleep(0.1)
            delays.append(f"{time.monotonic() - sent:.1f}")
        report("from the tenth search to the trend", ", ".join(delays), "s")


def _post(service: Service, collection: str, queries: list[str], person: int) -> int:
    body = json.dumps([{"type": "search", "query": query} for query in queries])
    with closing(HTTPConnection(service.url.removeprefix("http://"))) as connection:
        connection.request("POST", f"/v1/{collection}/events", body, {"X-Forwarded-For": f"192.0.2.{person}"})
        return int(json.load(connection.getresponse()).get("accepted", 0))


def _live_trends(service: Service) -> int:
    headers = {"Authorization": f"Bearer {foretype('token', '--admin')}"}
    with urlopen(Request(f"{service.url}/admin/collections/default", headers=headers)) as reply:
        return len(json.load(reply)["trends"])


def _is_trending(service: Service, text: str) -> bool:
    with urlopen(f"{service.url}/v1/events/suggest?q={quote(text)}") as reply:
        return b'"trending"' in reply.read()
