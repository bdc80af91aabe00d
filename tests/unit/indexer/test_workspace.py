import signal
import threading

import pytest

from core.settings import load_settings
from indexer.workspace import open_workspace


def test_ctrl_c_during_a_query_is_still_ctrl_c():
    def interrupted():
        with open_workspace(load_settings()) as workspace:
            threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
            workspace.row("SELECT count(*) FROM range(2_000_000_000_000) WHERE range % 7 = 1")

    with pytest.raises(KeyboardInterrupt):
        interrupted()
