"""Three engine nodes on loopback, and typists who check every reply of the serving nodes."""

import random
import shutil
import signal
import threading
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from typing import NamedTuple
from urllib.parse import quote

import msgspec
import psutil

from core.settings import load_settings
from engine.client import Engine
from engine.local.node import LocalNode
from engine.refusals import EngineError
from tests.support import eventually, free_port


class Member(LocalNode):
    """The local engine, with a configuration that joins it to the others."""

    def __init__(self, home, number, http_ports, transport_ports):
        super().__init__(load_settings(home=home))
        self.url, self.process = f"http://127.0.0.1:{http_ports[number]}", None
        self._config = (
            f"cluster.name: faults\nnode.name: n{number}\nnetwork.host: 127.0.0.1\n"
            f"http.port: {http_ports[number]}\ntransport.port: {transport_ports[number]}\n"
            f"discovery.seed_hosts: {[f'127.0.0.1:{port}' for port in transport_ports]}\n"
            "cluster.initial_cluster_manager_nodes: [n0, n1, n2]\n"
            "cluster.routing.allocation.disk.threshold_enabled: false\n"
        )

    def _lay_out(self, distribution, record):
        super()._lay_out(distribution, record)
        shutil.rmtree(self._folder / "modules/owner-only")  # It answers no other node.
        (self._folder / "config/opensearch.yml").write_text(self._config)

    def launch(self):
        self.process = self.process or psutil.Process(self._launch(self._record()))

    def kill(self):
        if process := self.process:
            process.kill()
            self.process = None
            with suppress(psutil.NoSuchProcess):
                eventually(
                    lambda: process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1, 30
                )


class Cluster:
    def __init__(self, folder):
        ports = [[free_port() for _ in range(3)] for _ in range(2)]
        self.members = [Member(folder / f"n{number}", number, *ports) for number in range(3)]
        self.urls = ",".join(member.url for member in self.members)

    def heal(self):
        for member in self.members:
            member.launch()
            member.process.send_signal(signal.SIGCONT)
        for member in self.members:
            with closing(Engine(member.url, load_settings())) as engine:
                eventually(lambda: _is_green(engine), 300)

    def kill(self):
        for member in self.members:
            member.kill()

    def wipe(self):
        self.kill()
        for member in self.members:
            shutil.rmtree(member._folder / "data")

    def freeze(self):
        for member in self.members:
            member.process.send_signal(signal.SIGSTOP)


def _is_green(engine):
    with suppress(EngineError):
        return engine.request(
            "GET", "/_cluster/health?wait_for_status=green&wait_for_nodes=3&timeout=5s", timeout=9
        )


class Seen(NamedTuple):
    typed: str
    status: int  # 0 if the connection broke
    reply: dict
    started: float
    seconds: float


@contextmanager
def typing(nodes, collection, prefixes, per_second=200):
    """Yields the list that every reply is added to."""
    seen, done = [], threading.Event()

    def type_away(node, seed):
        rng = random.Random(seed)
        with closing(HTTPConnection("127.0.0.1", node.port, timeout=10)) as connection:
            while not done.wait(rng.expovariate(per_second / len(typists))):
                typed, started = rng.choice(prefixes), time.monotonic()
                try:
                    # The last parameter gets each request past the cache of replies.
                    connection.request("GET", f"/v1/{collection.name}/suggest?q={quote(typed)}&n={started}")
                    response = connection.getresponse()
                    status, reply = response.status, msgspec.json.decode(response.read())
                except (OSError, HTTPException):
                    status, reply = 0, {}
                    connection.close()
                seen.append(Seen(typed, status, reply, started, time.monotonic() - started))

    typists = [threading.Thread(target=type_away, args=(node, seed)) for seed, node in enumerate(nodes * 4)]
    for typist in typists:
        typist.start()
    try:
        yield seen
    finally:
        done.set()
        for typist in typists:
            typist.join()
