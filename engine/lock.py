"""A lock in the engine, held as a lease so that it outlives its holder only briefly."""

import os
import socket
import threading
import time
import uuid
from contextlib import suppress
from typing import Self

import psutil

from core.errors import ForetypeError
from engine.client import EngineError
from engine.state import Body, State, Stored

LEASE_SECONDS = 60.0


class LockedError(ForetypeError):
    pass


class Lock:
    def __init__(self, state: State, name: str, *, wait: float = 0, lease: float = LEASE_SECONDS) -> None:
        self._state, self._name, self._wait, self._lease = state, name, wait, lease
        self._id = f"lock.{name}"
        self._holder = {"host": socket.gethostname(), "pid": os.getpid(), "token": uuid.uuid4().hex}
        self._released = threading.Event()
        self._renewing = threading.Lock()

    def __enter__(self) -> Self:
        deadline = time.monotonic() + self._wait
        while True:
            current = self._state.read(self._id)
            if current is None or _abandoned(current.body):
                if self._take(current):
                    break
            elif time.monotonic() >= deadline:
                raise LockedError(
                    f"Process {current.body['pid']} on {current.body['host']} holds the lock {self._name}. "
                    f"Wait for it to finish. If it died, the lock lapses within {LEASE_SECONDS:.0f} s."
                )
            else:
                time.sleep(0.1)
        threading.Thread(target=self._keep, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._released.set()
        with self._renewing, suppress(EngineError):  # then the lease lapses by itself
            if mine := self._mine():
                self._state.delete(self._id, mine)

    def confirm(self) -> None:
        """Renew the lease, or raise if it lapsed and another process took the lock."""
        with self._renewing:
            mine = None if self._released.is_set() else self._mine()
            if not (mine and self._take(mine)):
                raise LockedError(f"The lock {self._name} lapsed and was taken over. Run the command again.")

    def _mine(self) -> Stored | None:
        current = self._state.read(self._id)
        return current if current and current.body["token"] == self._holder["token"] else None

    def _take(self, over: Stored | None) -> bool:
        body = {**self._holder, "expires": time.time() + self._lease}
        return self._state.write(self._id, body, over) is not None

    def _keep(self) -> None:
        while not self._released.wait(self._lease / 6):
            with suppress(ForetypeError):  # The holder finds out when it confirms.
                self.confirm()


def _abandoned(holder: Body) -> bool:
    if holder["expires"] < time.time():
        return True
    if holder["host"] != socket.gethostname():
        return False
    try:
        return psutil.Process(holder["pid"]).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
