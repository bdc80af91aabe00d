import signal
import threading

import pytest

from core.settings import load_settings
from indexer.workspace import open_workspace


def test_ctrl_c_during_a_query_is_still_ctrl_c():
    def interrupted():
        with open_workspace(load_settings()) as workspace:
            threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
            workspace.row("SELECT count(*) FROM range(20_000_000_000) WHERE range % 7 = 1")

    before = signal.signal(
        signal.SIGINT, signal.default_int_handler
    )  # A background job starts with it ignored.
    try:
        with pytest.raises(KeyboardInterrupt):
            interrupted()
    finally:
        signal.signal(signal.SIGINT, before)
