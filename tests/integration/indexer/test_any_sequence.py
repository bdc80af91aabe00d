"""After any sequence of commands and losses, a running node and a fresh one agree with a trivial model.

FORETYPE_TEST_SEEDS=20 tries more sequences.
"""

import json
import os
import random
import uuid
from contextlib import closing
from functools import partial

import pytest

from app.fallback.context import RequestContext
from app.live.following import JournalCopy
from app.live.inspection import open_version
from app.live.snapshot import Snapshot
from core.index.names import scope_tag
from core.settings import load_settings
from engine.connection import connect
from engine.stores.journal import Journal
from engine.stores.versions import Versions
from suggest.query import Query
from tests.integration.conftest import delete_indices
from tests.integration.indexer import models
from tests.support import Collection, eventually, run, serving

COMMON = ("build", "build", "fold", "fold", "prune", "rollback", "export", "restore", "lose", "recover")
NEED_THE_STATE = ("export", "post", "close", "commit")
SEEDS = range(int(os.environ.get("FORETYPE_TEST_SEEDS", 1)))


@pytest.fixture
def versions(engine, tmp_path, monkeypatch):
    """Under a prefix of its own, so that it may lose its state."""
    monkeypatch.setenv("FORETYPE_INDEX_PREFIX", prefix := f"{engine.prefix}-{uuid.uuid4().hex[:6]}")
    monkeypatch.setenv("FORETYPE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("FORETYPE_GRACE_SECONDS", "0")
    monkeypatch.setenv("FORETYPE_COLLECTIONS", json.dumps({"c": {"public_searches": True}}))
    with closing(connect(load_settings())) as own:
        yield Versions(own, "c")
    delete_indices(engine, f"{prefix}.*")


class Operator:
    """Takes each step on the collection and on its model."""

    def __init__(self, model, versions):
        self.model, self.versions, self.collection = model, versions, model.collection
        self.backup = model.collection.folder / "backup.gz"
        self.built, self.is_lost = {}, False

    def take(self, step):
        if step in NEED_THE_STATE or (step == "delete" and isinstance(self.model, models.Code)):
            self.recover()
        if step not in ("build", *self.model.steps):
            getattr(self, step)()
        elif (command := getattr(self.model, step)())[0] == "erase":
            run(*command)
        else:
            self.collection.run(*command)
        if step in ("build", "rebuild"):
            self.built[self.versions.get().manifest.read_at] = self.model.built

    def fold(self):
        self.collection.run("fold")

    def prune(self):
        self.collection.run("prune")

    def rollback(self):
        if self.versions.history().trail:
            self.collection.run("rollback", "--force")
        else:
            self.collection.run("promote", self.versions.all()[0].name, "--force")

    def export(self):
        self.collection.run("export", self.backup)

    def restore(self):
        self.collection.run("restore", self.backup, "--force")
        self.model.was_restored = True

    def lose(self):
        self.await_node()
        self.versions.engine.request("DELETE", f"/{self.versions.engine.prefix}._state", allow=[404])
        self.is_lost = True

    def recover(self):
        if self.is_lost:
            self.await_node()
            self.collection.run("recover")
            self.is_lost = False

    def await_node(self):
        """Until it has the live version, and the journal's last batch, on its disk."""
        live, head = self.versions.get(), Journal(self.versions.state, "c").head()
        copy = JournalCopy(load_settings().folder("versions", live.index))
        eventually(
            lambda: (served := Snapshot(self.versions.engine).read().get("c")) and served.index == live.index
        )
        eventually(
            lambda: (
                head.batches <= live.manifest.position.batches
                or head in [one.position for one in copy.read()]
            )
        )

    def faults(self, ask):
        """`ask` gives the texts for a typed text and a scope."""
        version, found = self.built[self.versions.get().manifest.read_at], []
        for scope in models.SCOPES:
            must, may = self.model.bounds(version, scope)
            listed = " ".join(ask("item", scope))
            found += (f"{scope!r} lacks {word}" for word in must if word not in listed)
            for word in set(self.model.words) - may:
                slip = word[:2] + word[3] + word[2] + word[4:]
                lists = [
                    listed,
                    *(" ".join(ask(typed, scope)) for typed in (word[:5], f"{slip} it", f"new {word[:4]}")),
                ]
                found += (f"{scope!r} sees {word}" for texts in lists if word in texts)
        return found

    def check_node(self, node):
        tokens = {scope: self.collection.token("ann", *filter(None, [scope])) for scope in models.SCOPES}

        def ask(typed, scope):
            reply = node.suggest(self.collection, typed, tokens[scope], size=50)
            return [*reply.texts, reply.json["correction"] or ""]

        node.await_version(self.collection, self.versions.get().name, tokens[""])
        try:
            eventually(lambda: not self.faults(ask), 10)
        except AssertionError:
            assert self.faults(ask) == []

    def check_files(self):
        served = open_version(load_settings(), self.versions, self.versions.get())
        assert self.faults(partial(texts_of, served)) == []


def texts_of(served, typed, scope):
    query = Query(typed, 50, scopes=(scope_tag(scope),) if scope else ())
    return [one.entry.text for one in served.answer(query, RequestContext())]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "kind", [models.Rows, models.RowsWithoutIds, models.Searches, models.Messages, models.Code]
)
def test_nodes_agree_with_the_model(versions, tmp_path, kind, seed):
    rng = random.Random(f"{kind.__name__} {seed}")
    operator = Operator(kind(rng, Collection("c", tmp_path)), versions)
    steps = [*COMMON, *kind.steps * 2]
    operator.take("build")
    operator.take("export")
    with serving("serve", "--workers", 1) as running:
        for number, step in enumerate(rng.sample(steps, len(steps))):
            print(step)
            operator.take(step)
            if not operator.is_lost:
                operator.check_files()
            if operator.is_lost or not number % 4:
                operator.check_node(running)

        secret = load_settings().secret_or_local("secret")
        with serving(
            "serve", "--workers", 1, FORETYPE_HOME=str(tmp_path / "fresh"), FORETYPE_SECRET=secret
        ) as fresh:
            assert fresh.get("/readyz").status == (503 if operator.is_lost else 200)
            operator.recover()
            operator.check_node(fresh)
        operator.check_node(running)
        eventually(lambda: running.metric("foretype_trouble") == 0)
