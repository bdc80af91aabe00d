"""Meilisearch as a peer. It keeps its default ranking rules, with the count as the last, as its manual advises."""

import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.request import Request, urlopen

from bench.harness import free_address, running

PROGRAM = os.environ.get("MEILISEARCH") or shutil.which("meilisearch")
_RULES = ["words", "typo", "proximity", "attribute", "sort", "exactness", "count:desc"]


@contextmanager
def server(program: str) -> Iterator[str]:
    address = free_address()
    with tempfile.TemporaryDirectory() as folder:
        options = ["--no-analytics", "--http-addr", address, "--log-level", "ERROR"]
        places = ["--db-path", f"{folder}/data", "--dump-dir", f"{folder}/dumps"]
        with running([program, *options, *places], f"http://{address}/health"):
            yield f"http://{address}"


def load(url: str, name: str, corpus: Mapping[str, int]) -> str:
    """Return the path that a typed text is appended to."""
    _call(
        f"{url}/indexes/{name}/settings", "PATCH", {"searchableAttributes": ["text"], "rankingRules": _RULES}
    )
    documents = [{"id": n, "text": text, "count": count} for n, (text, count) in enumerate(corpus.items())]
    task = _call(f"{url}/indexes/{name}/documents", "POST", documents)["taskUid"]
    while (status := _call(f"{url}/tasks/{task}")["status"]) in ("enqueued", "processing"):
        time.sleep(0.2)
    if status != "succeeded":
        raise RuntimeError(f"Loading {name} into Meilisearch ended as {status}.")
    return f"/indexes/{name}/search?limit=10&q="


def _call(url: str, method: str = "GET", body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    with urlopen(
        Request(url, data, {"Content-Type": "application/json"}, method=method), timeout=600
    ) as reply:
        return json.load(reply)
