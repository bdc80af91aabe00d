"""Input far past each stated limit gets a clear refusal, from a process whose memory is capped."""

import gzip
import resource
import sys
import zipfile
from contextlib import closing, suppress
from http.client import HTTPConnection

import psutil
import pytest

from tests.support import serving, spawn

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap needs Linux")

HUGE = 400 << 20
PIECE = b"a" * (1 << 20)


def cap(process, megabytes):
    process.rlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))


def test_the_service_refuses_and_goes_on(collection):
    version, path = collection.index(["lamp"]), f"/v1/{collection.name}"
    with serving("serve", "--workers", 1) as node:
        node.await_version(collection, version)
        [worker] = psutil.Process(node.process.pid).children()
        cap(worker, (worker.memory_info().data >> 20) + 200)

        def status(method, target, body=None, headers=None):
            with closing(HTTPConnection("127.0.0.1", node.port, timeout=30)) as connection:
                with suppress(ConnectionError):  # It may answer and hang up before all is sent.
                    connection.request(method, path + target, body, headers or {})
                return connection.getresponse().status

        event = b'{"type":"search","query":"a"},'
        assert status("GET", f"/suggest?q={'a' * 60_000}") == 400
        assert status("GET", f"/suggest?q={'a' * 5_000_000}") == 414
        assert status("GET", "/suggest", headers={"Authorization": f"Bearer {'a' * 290_000}"}) == 401
        assert status("GET", "/suggest", headers={"Authorization": f"Bearer {'a' * 5_000_000}"}) == 431
        assert status("POST", "/events", b"[" + event * 15_000 + event[:-1] + b"]") == 400
        assert status("POST", "/events", [PIECE] * (HUGE >> 20), {"Content-Length": str(HUGE)}) == 413
        assert status("POST", "/events", iter([PIECE] * (HUGE >> 20))) == 413  # chunked
        assert status("POST", "/events", iter([event[:9], event[9:-1]])) == 202
        assert node.suggest(collection, "la").texts == ["lamp"]
        assert worker.is_running()


def one_huge_row(path, before, after):
    # gzip members may be joined, which saves compressing it all.
    path.write_bytes(gzip.compress(before) + gzip.compress(PIECE) * (HUGE >> 20) + gzip.compress(after))


def huge_archive(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("channels.json", '[{"id": "C1", "name": "general"}]')
        with archive.open("general/2024-01-01.json", "w") as member:
            member.writelines([PIECE] * (HUGE >> 20))


@pytest.mark.parametrize(
    ("kind", "name", "write"),
    [
        ("terms", "a.csv.gz", lambda path: one_huge_row(path, b"text,count\n", b",1\n")),
        ("terms", "a.jsonl.gz", lambda path: one_huge_row(path, b'{"text": "', b'"}\n')),
        ("terms", "a.txt.gz", lambda path: one_huge_row(path, b"lamp\n", b"\n")),
        ("messages", "a.zip", huge_archive),
    ],
)
def test_the_indexer_refuses(collection, tmp_path, kind, name, write):
    write(tmp_path / name)
    with spawn("index", kind, tmp_path / name, "-c", collection.name) as indexer:
        cap(psutil.Process(indexer.pid), 700)
        error = indexer.communicate(timeout=120)[1]
    assert (indexer.returncode, "Traceback" in error) == (1, False), error
    assert name in error
    assert "limit" in error or "at most" in error or "exceeded" in error, error


def test_a_small_build_needs_little_address_space(collection):
    with spawn("index", "terms", collection.write(["lamp"]), "-c", collection.name) as indexer:
        psutil.Process(indexer.pid).rlimit(resource.RLIMIT_AS, (16 << 30, 16 << 30))
        assert "is live" in (output := indexer.communicate(timeout=120))[0], output


@pytest.mark.parametrize(
    "rows",
    [
        lambda: [{"text": f"lamp {n}", "notes": f"{n:08}" * 1_000} for n in range(12_000)],
        lambda: [
            {"text": f"lamp {n}", "notes": "", "scope": [f"s{m}" for m in range(1_000)]} for n in range(10)
        ],
    ],
    ids=["wide rows", "many scopes"],
)
def test_a_build_stays_near_its_memory_limit(collection, rows):
    command = ("index", "terms", collection.write(rows()), "--data", "notes", "-c", collection.name)
    with spawn(*command, FORETYPE_MEMORY_LIMIT="256MiB") as indexer:
        cap(psutil.Process(indexer.pid), 1_100)  # It uses 400 MB, and its threads reserve up to 500 more.
        assert "is live" in (output := indexer.communicate(timeout=120))[0], output
    [found] = collection.suggest("lamp 7 ", "--size", 1, "--scope", "s999")["suggestions"]
    assert found.get("data", {}).get("notes", "") == rows()[7]["notes"]
