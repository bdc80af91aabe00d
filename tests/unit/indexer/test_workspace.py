import signal
import threading
import time
from functools import partial

import duckdb
import pytest

from core.settings import load_settings
from indexer.parallel import in_background
from indexer.workspace import open_workspace

ENDLESS = "SELECT count(*) FROM range(2_000_000_000_000) WHERE range % 7 = 1"


def test_ctrl_c_during_a_query_is_still_ctrl_c():
    def interrupted():
        with open_workspace(load_settings()) as workspace:
            # DuckDB notices a signal only while the main thread has a share of the work.
            workspace.db.execute("SET threads = 1")
            threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
            workspace.row(ENDLESS)

    with pytest.raises(KeyboardInterrupt):
        interrupted()


def test_leaving_a_workspace_ends_the_queries_of_other_threads():
    with open_workspace(load_settings()) as workspace:
        endless = in_background(partial(workspace.table, "endless", ENDLESS))
        time.sleep(0.2)
    assert isinstance(endless.exception(60), duckdb.Error)
