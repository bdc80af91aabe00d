import os
import signal

import pytest

from core.errors import ForetypeError
from core.settings import load_settings
from indexer.parallel import batches
from indexer.workspace import open_workspace


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr("indexer.parallel.usable_cores", lambda: 2)


def test_other_processes_do_the_work_and_its_order_is_kept(workspace):
    assert list(workspace.pool.map(sum, batches(range(100), 2))) == list(range(1, 200, 4))
    assert str(os.getpid()) not in workspace.pool.map(os.readlink, ["/proc/self"] * 8)


def test_a_killed_process_ends_the_build_with_a_message():
    with pytest.raises(ForetypeError, match="was killed"), open_workspace(load_settings()) as workspace:
        list(workspace.pool.map(signal.raise_signal, [signal.SIGKILL] * 8))
