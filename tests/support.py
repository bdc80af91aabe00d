"""Ways to drive the product as its users do."""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple
from urllib.parse import urlencode

from click.testing import CliRunner

from bench import harness
from cli.main import foretype
from core.settings import load_settings
from engine.connection import connect
from engine.stores.versions import Versions

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent


def run(*arguments, exit_code=0):
    """Run a command in this process, which saves a second of imports. Errors are raised."""
    result = CliRunner().invoke(foretype, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.stdout


def spawn(*arguments, program="foretype", cwd=None, log=None, **variables):
    command = [BIN / program, *map(str, arguments)]
    pipe = subprocess.PIPE
    return subprocess.Popen(
        command, env=os.environ | variables, cwd=cwd, stdin=pipe, stdout=pipe, stderr=log or pipe, text=True
    )


def eventually(probe, seconds=30):
    """Poll until `probe` gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, f"not true within {seconds} s"
        time.sleep(0.03)
    return result


def free_port():
    """Below the kernel's own range, from which any outgoing connection could take it before the server binds."""
    while True:
        port = 10_000 + secrets.randbelow(20_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


class Collection:
    def __init__(self, name, folder):
        self.name, self.folder = name, folder

    def run(self, *arguments, exit_code=0):
        return run(*arguments, "-c", self.name, exit_code=exit_code)

    def write(self, rows, name="rows.jsonl"):
        """Rows are dictionaries, texts, or pairs of text and count."""
        rows = [{"text": row} if isinstance(row, str) else row for row in rows]
        rows = [row if isinstance(row, dict) else {"text": row[0], "count": row[1]} for row in rows]
        path = self.folder / name
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    def index(self, rows, *flags, kind="terms", gated=False):
        """Return the new version's name."""
        self.run("index", kind, self.write(rows), *flags, *([] if gated else ["--force"]))
        with self.versions() as versions:
            return versions.all()[-1].name

    def token(self, user, *scopes):
        return self.run("token", "--user", user, *(f"--scope={scope}" for scope in scopes)).strip()

    def suggest(self, typed, *flags):
        return json.loads(run("suggest", "--json", "-c", self.name, *flags, "--", typed))

    def texts(self, typed, *flags):
        return [one["text"] for one in self.suggest(typed, *flags)["suggestions"]]

    @contextmanager
    def versions(self):
        with closing(connect(load_settings())) as engine:
            yield Versions(engine, self.name)

    def states(self):
        return dict(line.split()[:2] for line in self.run("versions").splitlines()[1:])


class Response(NamedTuple):
    status: int
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def texts(self):
        assert self.status == 200, self.body
        return [one["text"] for one in self.json["suggestions"]]


class Service:
    def __init__(self, port, process, log):
        self.port, self.process, self.url, self._log = port, process, f"http://127.0.0.1:{port}", log

    def log(self):
        self._log.seek(0)
        return self._log.read()

    def request(self, method, path, body=None, headers=None):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            connection.request(method, path, body, headers or {})
            reply = connection.getresponse()
            return Response(reply.status, reply.headers, reply.read())

    def get(self, path, headers=None):
        return self.request("GET", path, headers=headers)

    def suggest(self, collection, q, token=None, **parameters):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return self.get(f"/v1/{collection.name}/suggest?{urlencode({'q': q, **parameters})}", headers)

    def post(self, collection, events, token=None, **headers):
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        return self.request("POST", f"/v1/{collection.name}/events", json.dumps(events), headers)

    def search_as_crowd(self, collection, query, people=10, **more):
        for person in range(people):
            event = {"type": "search", "query": query, **more}
            assert self.post(collection, event, collection.token(f"user{person}")).status == 202

    def marks(self, collection, q, token=None, **parameters):
        found = self.suggest(collection, q, token, **parameters).json["suggestions"]
        return [(one["text"], one["match"]) for one in found]

    def metric(self, name, **labels):
        return harness.Service(self.url, self.process.pid).metric(name, **labels)

    def everywhere(self, probe, seconds=30):
        """Wait until `probe` holds on so many new connections in a row that every worker was asked."""
        eventually(lambda: all(probe() for _ in range(16)), seconds)

    def await_version(self, collection, version, token=None, seconds=30):
        self.everywhere(lambda: self.suggest(collection, "", token).json.get("version") == version, seconds)

    def answers(self):
        assert self.process.poll() is None, self.log()
        try:
            return self.get("/healthz").status == 200
        except OSError:
            return False


@contextmanager
def serving(*arguments, program="foretype", cwd=None, **variables):
    port = free_port()
    bind = ("--bind", f"127.0.0.1:{port}")
    with (
        TemporaryFile("a+") as log,
        spawn(*arguments, *bind, program=program, cwd=cwd, log=log, **variables) as process,
    ):
        try:
            service = Service(port, process, log)
            eventually(service.answers, 180)
            yield service
        finally:
            process.terminate()
            process.wait(60)


def searched(query, users, day="2024-03-14", **more):
    """The rows of a log in which that many people search for it."""
    return [{"query": query, "user": f"{query}{n}", "time": day, **more} for n in range(users)]
