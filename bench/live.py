"""What tokens, trends and blocks cost, how fast events are stored, and how soon they become a trend."""

import json
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import quote
from urllib.request import Request, urlopen

from bench.harness import CONNECTIONS, SUGGEST, Service, foretype, foretype_service, replay, report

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
    options: dict[int, list[str]] = {0: []}
    for scopes in (5, 100, 500):
        granted = (f"--scope=C{n:010}" for n in range(scopes))
        token = foretype("token", "-c", "scoped", "--user", "u", *granted)
        options[scopes] = ["-H", f"Authorization: Bearer {token}"]
    with foretype_service() as service:
        loads = {
            scopes: replay(service.url, "/v1/scoped/suggest?q=", folder / "keystrokes.txt", options=header)
            for scopes, header in options.items()
        }
        for scopes, load in loads.items():
            label = f"a token with {scopes} scopes" if scopes else "no token"
            report(label, load, f" {load.per_second / loads[0].per_second:.0%}")
        report("  degraded replies", f"{service.metric('foretype_degraded_total'):.0f}")


def overlays(folder: Path) -> None:
    phrases = [line.split("\t")[0] for line in (folder / "phrases.tsv").read_text().splitlines()[1:]]
    rng = random.Random(1)
    blocks = rng.sample([text for text in phrases if text.count(" ") > 1], BLOCKS)
    rising = rng.sample(phrases, 2 * TRENDS)  # The filters drop a few.

    def throughput() -> float:
        def once() -> float:
            with foretype_service() as fresh:
                return replay(fresh.url, SUGGEST, folder / "keystrokes.txt").per_second

        return median(once() for _ in range(3))

    bare = throughput()
    with tempfile.NamedTemporaryFile("w") as file:
        file.write("\n".join(blocks))
        file.flush()
        foretype("block", "--file", file.name)
    with foretype_service(**_AS_PROXY) as service:
        for person in range(PEOPLE):
            for start in range(0, len(rising), 100):
                _post(service, "default", rising[start : start + 100], person)
        while _live_trends(service) < TRENDS:
            time.sleep(0.5)
    busy = throughput()
    report(
        f"{TRENDS:,} trends and {BLOCKS:,} blocks",
        f"{busy:8,.0f}/s  {busy / bare:.0%} of {bare:,.0f}/s with none",
    )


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
