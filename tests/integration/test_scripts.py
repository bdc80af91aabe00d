"""What a script relies on: JSON, exit codes, and errors for what it mistypes."""

import json
import socket
import subprocess

import pytest

from core.errors import ForetypeError
from core.settings import load_settings
from tests.support import BIN, run, spawn


def outcome(*arguments, cwd=None):
    with spawn(*arguments, "--json", cwd=cwd) as process:
        return [
            json.loads(line)["state"] for line in process.communicate(timeout=120)[0].splitlines()
        ], process.wait()


def test_scheduled_builds_end_in_json_an_exit_code_and_a_metric(service, collection, tmp_path):
    rows = [f"lamp {n}" for n in range(10)]
    sources = f'sources = [{{ kind = "terms", paths = ["{collection.write(rows)}"] }}]'
    (tmp_path / "foretype.toml").write_text(f"[collections.{collection.name}]\n{sources}")

    def shown(ending):
        return service.metric("foretype_last_build", collection=collection.name, ending=ending)

    collection.index(rows)
    collection.index(rows)
    collection.run("rollback")
    assert (outcome("index", cwd=tmp_path), shown("held")) == ((["held"], 4), 1)
    collection.write(rows[:1])
    assert (outcome("index", cwd=tmp_path), shown("refused"), shown("held")) == ((["refused"], 3), 1, 0)
    collection.write([]).unlink()
    assert (outcome("index", cwd=tmp_path), shown("failed")) == ((["failed"], 1), 1)
    assert (outcome("index", "terms", collection.write(rows), "-c", collection.name), shown("failed")) == (
        (["live"], 0),
        0,
    )


def test_commands_that_list_or_build_print_only_json(collection, tmp_path):
    def parsed(*arguments):
        return json.loads(collection.run(*arguments, "--json"))

    first, second = collection.index(["lamp"]), collection.index(["lamp", "sofa"])
    assert parsed("versions", "--diff", first, second)["entered"] == [{"text": "sofa", "was": None, "now": 2}]
    assert (parsed("block", "scam"), parsed("block")) == ({"added": 1}, [{"text": "scam", "exact": False}])
    assert [one["text"] for one in parsed("pin", "s", "sofa")] == ["sofa"]
    assert "blocked" in parsed("why", "scam")[0]
    assert parsed("put", collection.write(["bed"])) == {"put": 1, "deleted": 0}
    assert parsed("fold")["entries"] == 3
    collection.run("export", tmp_path / "copy.gz")
    assert parsed("restore", tmp_path / "copy.gz")["state"] == "live"
    assert parsed("prune") == {"deleted": []}


@pytest.mark.parametrize(
    "command", [["block", "scam"], ["pin", "a", "b"], ["rollback"], ["prune"], ["why", "a"]]
)
def test_a_mistyped_collection_is_an_error(collection, command):
    collection.index(["lamp"])
    with pytest.raises(ForetypeError, match=f"no collection named shpo.*{collection.name}"):
        run(*command, "-c", "shpo")


def test_a_mistyped_variable_is_an_error_and_those_of_kubernetes_are_not(monkeypatch):
    monkeypatch.setenv("FORETYPE_SERVICE_HOST", "10.0.0.1")
    monkeypatch.setenv("FORETYPE_PORT", "tcp://10.0.0.1:8000")
    monkeypatch.setenv("FORETYPE_ADMIN_PORT_8001_TCP_PORT", "8001")
    load_settings()
    monkeypatch.setenv("FORETYPE_ENGINE_ULR", "http://127.0.0.1:1")
    with pytest.raises(ForetypeError, match="nearest is FORETYPE_ENGINE_URL"):
        load_settings()


def test_standard_input_may_be_a_socket(collection):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(b"lamp\n")
        ours.shutdown(socket.SHUT_WR)
        subprocess.run(
            [BIN / "foretype", "index", "terms", "-", "-c", collection.name], stdin=theirs, check=True
        )
    assert collection.texts("la") == ["lamp"]
    with spawn("suggest", "la", "--repo", "r" * 999, "-c", collection.name) as process:
        assert process.communicate()[1].endswith("repo may hold at most 200 characters, and holds 999.\n")
