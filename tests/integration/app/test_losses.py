"""What the engine or a disk loses, a node does not. Only `foretype drop` ends a collection."""

import os
import subprocess
import uuid
from contextlib import closing, suppress
from pathlib import Path

import pytest

from core.settings import load_settings
from engine.connection import connect
from engine.stores.events import EventStore
from engine.stores.state import State
from engine.stores.versions import MissingStateError
from tests.support import Collection, eventually, run, serving

ROWS = [("lamp", 9), ("lamp scam", 7), ("lamp oil", 5)]


@pytest.fixture
def own_engine(engine, tmp_path, monkeypatch):
    """Under a prefix of its own, so that it may lose everything."""
    monkeypatch.setenv("FORETYPE_INDEX_PREFIX", f"{engine.prefix}-{uuid.uuid4().hex[:6]}")
    monkeypatch.setenv("FORETYPE_HOME", str(tmp_path / "home"))
    with closing(connect(load_settings())) as connected:
        yield connected


@pytest.fixture
def shop(own_engine, tmp_path):
    made = Collection("shop", tmp_path)
    made.version = made.index(ROWS)
    made.run("block", "scam")
    return made


def node():
    return serving("serve", "--workers", 1)


def test_a_node_outlives_an_emptied_engine_and_puts_the_blocks_back(own_engine, shop, tmp_path):
    def check(running):
        eventually(lambda: running.metric("foretype_trouble", collection="shop") == 2)
        assert running.suggest(shop, "la").texts == ["lamp", "lamp oil"]
        assert "no live version of shop" in running.log()
        assert "has lost 1 blocks" in running.log()

    with node() as running:
        running.await_version(shop, shop.version)
        eventually(lambda: list((tmp_path / "home/snapshots").glob("*.json")))
        for index in own_engine.request("GET", f"/{own_engine.prefix}.*/_alias"):
            own_engine.request("DELETE", f"/{index}")
        check(running)
    with node() as restarted:
        check(restarted)
        restarted.await_version(shop, shop.index(ROWS))
        assert restarted.suggest(shop, "la").texts == ["lamp", "lamp oil"]
        assert shop.run("recover") == "Blocks and pins put back: 1. Puts and deletes: 0.\n"
        eventually(lambda: restarted.metric("foretype_trouble") == 0)


def test_changes_outlive_a_lost_journal_and_can_be_put_back(own_engine, shop):
    shop.run("delete", "lamp oil")
    with node() as running:
        shop.run("put", shop.write(["lamp shade"]))
        eventually(lambda: running.suggest(shop, "la").texts == ["lamp", "lamp shade"])
        own_engine.request("DELETE", f"/{own_engine.prefix}._state")
        shop.run("put", shop.write([("lamp wick", 2)]))
        eventually(lambda: running.suggest(shop, "la").texts == ["lamp", "lamp wick", "lamp shade"])
        running.await_version(shop, shop.index([ROWS[0], ROWS[1]]))
        assert running.suggest(shop, "la").texts == ["lamp", "lamp wick", "lamp shade"]
        assert running.metric("foretype_trouble", kind="changes") == 1
        assert "Puts and deletes: 2." in shop.run("recover")
        eventually(lambda: running.metric("foretype_trouble") == 0)
    assert shop.texts("la") == ["lamp", "lamp wick", "lamp shade"]


def test_recover_replays_nothing_over_a_later_build(own_engine, shop, monkeypatch):
    shop.run("delete", "lamp oil")
    with node() as running:
        eventually(lambda: running.suggest(shop, "la").texts == ["lamp"])
        eventually(lambda: list(load_settings().folder("snapshots").glob("*.json")))
    shop.index(ROWS)
    own_engine.request("DELETE", f"/{own_engine.prefix}._state")
    assert "Puts and deletes: 0." in shop.run("recover")
    assert shop.texts("la") == ["lamp", "lamp oil"]


@pytest.mark.parametrize("again", ["restore", "build"])
def test_changes_outlive_the_only_index(own_engine, shop, tmp_path, again):
    shop.run("export", tmp_path / "backup.gz")
    shop.run("put", shop.write(["lamp shade"]))
    shop.run("delete", "lamp oil")
    own_engine.request("DELETE", f"/{own_engine.prefix}.shop.{shop.version}")
    if again == "restore":
        assert "is live" in shop.run("restore", tmp_path / "backup.gz")
    else:
        shop.index(ROWS[:1])
    assert shop.texts("la") == ["lamp", "lamp shade"]


def test_a_recovered_change_beats_an_older_put_that_a_build_has_kept(own_engine, shop):
    shop.run("put", shop.write(["lamp shade"]))
    shop.run("fold")
    shop.run("delete", "lamp shade")
    with node() as running:
        eventually(lambda: list(load_settings().folder("versions").glob("*/changes*")))
        own_engine.request("DELETE", f"/{own_engine.prefix}._state")
        running.await_version(shop, shop.index(ROWS))
        assert running.suggest(shop, "la").texts == ["lamp", "lamp oil"]
        shop.run("recover")
    assert shop.texts("la") == ["lamp", "lamp oil"]


def test_a_new_node_does_not_serve_without_the_state(own_engine, shop, tmp_path, monkeypatch):
    own_engine.request("DELETE", f"/{own_engine.prefix}._state")
    shop.index(ROWS)  # A build makes a state index again, but not the lost one.
    with node() as new:
        assert new.get("/readyz").status == new.suggest(shop, "la").status == 503
        assert "foretype recover" in new.suggest(shop, "la").json["detail"]
        for command in (("suggest", "la"), ("export", tmp_path / "backup.gz")):
            with pytest.raises(MissingStateError):
                shop.run(*command)
        shop.run("recover", exit_code=1)
        shop.run("recover", "--accept-loss")
        eventually(lambda: new.get("/readyz").status == 200)
        assert len(new.suggest(shop, "la").texts) == 3


def test_an_erasure_finds_earlier_events_and_holds_everywhere_without_the_state(own_engine, tmp_path):
    chat, other = Collection("chat", tmp_path), Collection("other", tmp_path)
    rows = [{"text": "disk quota", "user": user, "scope": ""} for user in ("ann", "bo", "cy", "zed")]
    chat.index(rows, kind="messages")
    token = chat.token("zed", "hr")
    with serving(
        "serve", "--workers", 1, FORETYPE_HOME=str(tmp_path / "node"), FORETYPE_SECRET=secret()
    ) as running:
        eventually(lambda: running.post(chat, {"type": "search", "query": "disk"}, token).status == 202)
        rows.append({"text": "zorblax", "user": "zed", "scope": "hr"})
        chat.run("update", "messages", chat.write(rows[-1:]))
        eventually(lambda: running.suggest(chat, "zorb", token).texts == ["zorblax"])
        eventually(lambda: is_stored_in(tmp_path / "node", b"zorblax"))
        own_engine.request("DELETE", f"/{own_engine.prefix}._state")
        assert "Events erased: 1." in run("erase", "--user", "zed")
        eventually(lambda: not any(is_stored_in(tmp_path / home, b"zorblax") for home in ("node", "home")))
        assert running.suggest(chat, "zorb", token).texts == []
    own_engine.request("DELETE", f"/{own_engine.prefix}._state")
    other.index(rows, kind="messages")
    assert (other.texts("zorb", "--scope", "hr"), other.texts("@")) == ([], ["@ann", "@bo", "@cy"])


def secret():
    return load_settings().secret_or_local("secret")


def is_stored_in(home, text):
    """A node may be deleting files meanwhile."""
    for folder, _, names in os.walk(home):
        for name in names:
            with suppress(FileNotFoundError):
                if text in Path(folder, name).read_bytes():
                    return True
    return False


def test_a_rewound_state_lifts_no_block_and_an_unblock_does(own_engine, shop):
    state = State(own_engine)
    backup = state.read("rules.shop").body
    with node() as running:
        shop.run("block", "oil")
        eventually(lambda: running.suggest(shop, "la").texts == ["lamp"])
        state.put("rules.shop", backup)
        eventually(lambda: running.metric("foretype_trouble", kind="rules"))
        assert running.suggest(shop, "la").texts == ["lamp"]
        shop.run("unblock", "oil", "scam")
        eventually(lambda: len(running.suggest(shop, "la").texts) == 3)


def test_drop_removes_everything_and_frees_the_name(own_engine, shop, tmp_path):
    other = Collection("shop-2", tmp_path)
    kept = other.index(ROWS)
    with serving("serve", "--workers", 1, FORETYPE_HOME=str(tmp_path / "node")) as running:
        for collection in (shop, other):
            assert running.post(collection, {"type": "search", "query": "lamp"}).status == 202
        assert "versions: 1, blocks and pins: 1, events: 1" in run("drop", "-c", "shop", "--yes")
        eventually(lambda: running.suggest(shop, "la").status == 404)
        assert [path.name for path in (tmp_path / "node/versions").iterdir()] == [
            f"{own_engine.prefix}.shop-2.{kept}"
        ]
        assert [
            len(list(EventStore(own_engine).as_log(name, private_too=True))) for name in ("shop", "shop-2")
        ] == [0, 1]
        running.await_version(shop, shop.index(ROWS))
        assert len(running.suggest(shop, "la").texts) == 3
        assert running.metric("foretype_trouble") == 0


def test_one_collection_that_cannot_be_loaded_leaves_the_node_ready(own_engine, shop, tmp_path):
    broken = Collection("broken", tmp_path)
    own_engine.request(
        "PUT", f"/{own_engine.prefix}.broken.{broken.index(ROWS)}/_doc/public-0.0", {"chunk": "AAAA"}
    )
    with node() as running:
        assert (running.get("/readyz").status, running.suggest(broken, "la").status) == (200, 503)
        assert running.suggest(shop, "la").texts == ["lamp", "lamp oil"]


@pytest.fixture
def small_disk(tmp_path):
    """A folder on a file system of 8 MB, which lives in the mount namespace of a sleeping process."""
    (folder := tmp_path / "small").mkdir()
    script = f"mount -t tmpfs -o size=8m tmpfs {folder} && echo mounted && exec cat"
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this machine allows no user namespace")
        yield Path(f"/proc/{holder.pid}/root{folder}")


def test_a_full_disk_frees_old_copies_and_still_notes_new_blocks(shop, small_disk):
    def on_it():
        return serving("serve", "--workers", 1, FORETYPE_HOME=str(small_disk))

    def fill(path):
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(bytes(os.statvfs(small_disk).f_bavail * os.statvfs(small_disk).f_frsize))

    with on_it() as running:
        eventually(lambda: list(small_disk.glob("snapshots/*.json")))
        [copy] = small_disk.glob("versions/*")
        fill(copy.with_suffix(".old") / "public-0")
        running.await_version(shop, shop.index(ROWS), seconds=30)
        fill(small_disk / "filler")
        shop.run("block", "oil")
        eventually(lambda: b"oil" in next(small_disk.glob("snapshots/*.json")).read_bytes())


def test_a_removed_file_stays_out_of_a_restore_after_a_loss_and_a_build(own_engine, tmp_path):
    code, api = Collection("code", tmp_path), tmp_path / "api"
    api.mkdir()
    for name in ("alpha", "bravo"):
        (api / f"{name}.py").write_text(f"def {name}(): pass")
    code.run("index", "code", api, "--public")
    code.run("export", tmp_path / "old.gz")
    (api / "bravo.py").unlink()
    code.run("update", "code", api)
    with node():
        eventually(lambda: list(load_settings().folder("versions").glob("*/changes*")))
        eventually(lambda: list(load_settings().folder("snapshots").glob("*.json")))
    own_engine.request("DELETE", f"/{own_engine.prefix}._state")
    code.run("index", "code", api, "--public", "--force")
    code.run("recover")
    code.run("restore", tmp_path / "old.gz", "--force")
    assert (code.texts("brav"), code.texts("alph")[0]) == ([], "alpha")
