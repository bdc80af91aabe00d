"""One real engine for the whole run. The tests touch only indices under a prefix of their own."""

import json
import uuid
from contextlib import closing

import pytest

from core.settings import load_settings
from engine.connection import connect
from tests import engines
from tests.support import Collection, serving


@pytest.fixture(scope="session", autouse=True)
def engine(no_settings_of_the_developer):
    with engines.chosen() as variables, pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(f"FORETYPE_ENGINE_{name}", value)
        patch.setenv("FORETYPE_INDEX_PREFIX", f"foretype-test-{uuid.uuid4().hex[:8]}")
        patch.setenv(
            "FORETYPE_DEADLINE_SECONDS", "10"
        )  # On a busy machine, a cold engine can miss the usual one.
        with closing(connect(load_settings())) as connected:
            yield connected
            delete_indices(connected, f"{connected.prefix}*")


def delete_indices(engine, pattern):
    for index in engine.request("GET", f"/{pattern}/_alias"):
        engine.request("DELETE", f"/{index}", allow=[404])


@pytest.fixture
def collection(engine, tmp_path):
    made = Collection(f"c{uuid.uuid4().hex[:8]}", tmp_path)
    yield made
    with made.versions() as versions:
        versions.delete_all()  # or the service would keep it
    delete_indices(engine, f"{engine.prefix}.{made.name}*")


@pytest.fixture
def declared(collection, monkeypatch):
    """So that it takes blocks before its first build."""
    monkeypatch.setenv("FORETYPE_COLLECTIONS", json.dumps({collection.name: {}}))


@pytest.fixture(scope="session")
def service(engine):
    with serving("serve", "--workers", "2") as running:
        yield running
