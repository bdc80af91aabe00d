import pytest

from core.settings import load_settings
from indexer.workspace import open_workspace


@pytest.fixture
def workspace():
    with open_workspace(load_settings()) as opened:
        yield opened
