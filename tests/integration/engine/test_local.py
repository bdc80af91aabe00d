import json
import os
import signal
import subprocess
from contextlib import ExitStack
from itertools import takewhile

import psutil
import pytest
import urllib3

from core.settings import load_settings
from engine.local.node import LocalNode
from tests.support import Collection, eventually, run, serving, spawn


@pytest.fixture
def node(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith("FORETYPE_ENGINE_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("FORETYPE_HOME", str(tmp_path / "a home"))
    node = LocalNode(load_settings())
    yield node
    node.stop()


def test_one_private_node_survives_a_stale_record_a_race_and_a_kill(node, tmp_path):
    record = tmp_path / "a home/engine/node.json"
    record.write_text(json.dumps({"pid": os.getpid()}))
    assert "was not running" in run("engine", "stop")

    with ExitStack() as stack:
        racing = [stack.enter_context(spawn("engine", "url")) for _ in range(2)]
        [url] = {process.communicate(timeout=300)[0] for process in racing}
    owner = urllib3.util.parse_url(url.strip())
    for credentials, status in ((owner.auth, 200), ("foretype:guess", 401), (None, 401)):
        headers = urllib3.make_headers(basic_auth=credentials)
        assert urllib3.request("GET", f"http://{owner.netloc}/_search", headers=headers).status == status
    process = psutil.Process(json.loads(record.read_text())["pid"])
    listening = {one.laddr.ip for one in process.net_connections() if one.status == "LISTEN"}
    assert {ip.removeprefix("::ffff:") for ip in listening} == {"127.0.0.1"}
    assert record.parent.stat().st_mode & 0o077 == 0

    collection = Collection("kept", tmp_path)
    collection.index(["durable"])
    process.kill()
    eventually(lambda: not node.running())
    assert collection.texts("du") == ["durable"]
    assert run("engine", "url") == url


def test_the_demo_prints_lines_that_work_and_stops_what_it_started(node):
    with serving("demo") as demo:
        lines = takewhile(lambda line: "The console" not in line, demo.process.stdout)
        *tour, put, asking = (f"{line.strip()} --silent --noproxy '*'" for line in lines if "curl" in line)

        def firsts(command):
            found = json.loads(subprocess.check_output(command, shell=True))["suggestions"]
            return [(one["text"], one["match"]) for one in found[:1]]

        demo.everywhere(lambda: demo.get("/readyz").status == 200)
        assert [first for command in tour for first in firsts(command)] == [
            ("iPhone 15 Pro Case", "words"),
            ("Wireless Noise-Cancelling Headphones", "prefix"),
            ("receive the", "typo"),
            ("oban tide tables", "composed"),
            ("get_flashed_messages", "initials"),
            ("release checklist", "prefix"),
        ]
        assert not firsts(asking)
        subprocess.check_output(put, shell=True)
        eventually(lambda: firsts(asking) == [("Espresso Machine", "typo")])
        demo.process.send_signal(signal.SIGINT)
        assert demo.process.wait(90) == 0
    assert not node.running()
