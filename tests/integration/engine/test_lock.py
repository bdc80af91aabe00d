import socket
import time

import pytest

from engine.stores.lock import Lock, LockedError
from engine.stores.state import State
from tests.support import eventually


@pytest.fixture
def state(engine):
    return State(engine)


def held_elsewhere(state, name, seconds):
    state.put(f"lock.{name}", {"host": "far", "pid": 1, "token": "x", "expires": time.time() + seconds})


def test_a_lock_on_another_host_holds_until_its_lease_ends(state):
    held_elsewhere(state, "far", 60)
    with pytest.raises(LockedError, match="on far"), Lock(state, "far"):
        pass
    held_elsewhere(state, "far", -1)
    with Lock(state, "far"):
        assert state.read("lock.far").body["host"] != "far"
    assert state.read("lock.far") is None


def test_a_holder_renews_its_lease(state):
    with Lock(state, "long", lease=0.6):
        first = state.read("lock.long").body["expires"]
        assert eventually(lambda: state.read("lock.long").body["expires"] > first)


def test_a_holder_that_was_replaced_finds_out_and_releases_nothing(state):
    with Lock(state, "lost") as lock:
        held_elsewhere(state, "lost", 60)
        with pytest.raises(LockedError, match="taken over"):
            lock.confirm()
    assert state.read("lock.lost").body["host"] == "far"


def test_a_holder_in_another_container_is_not_judged_by_its_process_id(state):
    holder = {"host": socket.gethostname(), "pid": 2**22 + 1, "token": "x", "expires": time.time() + 60}
    state.put("lock.container", holder)
    with pytest.raises(LockedError), Lock(state, "container"):
        pass


def test_a_fast_clock_takes_nobodys_lock(state, monkeypatch):
    held_elsewhere(state, "clock", 60)
    monkeypatch.setattr(time, "time", lambda: 4e9)
    with pytest.raises(LockedError), Lock(state, "clock"):
        pass
