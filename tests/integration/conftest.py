"""One real engine for the whole run: the local node, or the one that FORETYPE_TEST_ENGINE_URL names."""

import os
import uuid
from contextlib import closing

import pytest

from core.settings import load_settings
from engine.connection import connect
from engine.local import LocalNode
from tests.support import Collection, serving


@pytest.fixture(scope="session", autouse=True)
def engine(no_settings_of_the_developer):
    node = LocalNode(load_settings())
    with pytest.MonkeyPatch.context() as patch:
        for name, value in list(os.environ.items()):
            if name.startswith("FORETYPE_TEST_ENGINE_"):
                patch.setenv(name.replace("_TEST", ""), value)
        try:
            patch.setenv("FORETYPE_ENGINE_URL", os.environ.get("FORETYPE_ENGINE_URL") or node.start())
            patch.setenv("FORETYPE_INDEX_PREFIX", f"foretype-test-{uuid.uuid4().hex[:8]}")
            # On a busy machine, a cold engine can miss the usual deadline.
            patch.setenv("FORETYPE_DEADLINE_SECONDS", "10")
            with closing(connect(load_settings())) as connected:
                yield connected
                delete_indices(connected, f"{connected.prefix}*")
        finally:
            node.stop()


def delete_indices(engine, pattern):
    for index in engine.request("GET", f"/{pattern}/_alias"):
        engine.request("DELETE", f"/{index}", allow=[404])


@pytest.fixture
def collection(engine, tmp_path):
    made = Collection(f"c{uuid.uuid4().hex[:8]}", tmp_path)
    yield made
    delete_indices(engine, f"{engine.prefix}.{made.name}*")


@pytest.fixture(scope="session")
def service(engine):
    with serving("serve", "--workers", "2") as running:
        yield running
