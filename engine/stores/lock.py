"""A lock in the engine, held as a lease so that it outlives its holder only briefly."""

import os
import shutil
import socket
import threading
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Self

from core.claims import Claim, is_abandoned
from core.errors import ForetypeError
from engine.refusals import EngineError
from engine.stores.state import Body, State, Stored

LEASE_SECONDS = 60.0


class LockedError(ForetypeError):
    """Another process holds the lock."""


class Lock:
    """Leases run on the engine's clock.

    The holder also claims a folder in its home. So a process with the same home sees at once that it died.
    """

    def __init__(self, state: State, name: str, *, wait: float = 0, lease: float = LEASE_SECONDS) -> None:
        self._state, self._name, self._wait, self._lease = state, name, wait, lease
        self._id = f"lock.{name}"
        self._claims = state.engine.settings.folder("locks")
        self._claim: Claim | None = None
        self._holder: Body = {"host": socket.gethostname(), "pid": os.getpid(), "token": uuid.uuid4().hex}
        self._released = threading.Event()
        self._renewing = threading.Lock()

    def __enter__(self) -> Self:
        deadline = time.monotonic() + self._wait
        while True:
            current = self._state.read(self._id)
            if current is None or self._has_lapsed(current.body):
                if self._take(current):
                    break
            elif time.monotonic() >= deadline:
                raise LockedError(
                    f"Process {current.body['pid']} on {current.body['host']} holds the lock {self._name}. "
                    f"Wait for it to finish. If it died, the lock lapses within {LEASE_SECONDS:.0f} s."
                )
            else:
                time.sleep(0.1)
        with suppress(OSError):  # On a full disk, only the lease tells that this process died.
            self._claim = Claim(self._claim_of(self._holder))
        if current:
            shutil.rmtree(self._claim_of(current.body), ignore_errors=True)
        threading.Thread(target=self._keep, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._released.set()
        with self._renewing, suppress(EngineError):  # then the lease lapses by itself
            if mine := self._mine():
                self._state.delete(self._id, mine)
        if self._claim:
            self._claim.remove()

    def confirm(self) -> None:
        """Renew the lease, or raise if it lapsed and another process took the lock."""
        with self._renewing:
            mine = None if self._released.is_set() else self._mine()
            if not (mine and self._take(mine)):
                raise LockedError(f"The lock {self._name} lapsed and was taken over. Run the command again.")

    def _has_lapsed(self, holder: Body) -> bool:
        return holder["expires"] < self._state.now() or is_abandoned(self._claim_of(holder))

    def _claim_of(self, holder: Body) -> Path:
        return self._claims / f"holder-{Path(holder['token']).name}"

    def _mine(self) -> Stored | None:
        current = self._state.read(self._id)
        return current if current and current.body["token"] == self._holder["token"] else None

    def _take(self, over: Stored | None) -> bool:
        body = {**self._holder, "expires": self._state.now() + self._lease}
        return self._state.write(self._id, body, over) is not None

    def _keep(self) -> None:
        while not self._released.wait(self._lease / 6):
            with suppress(ForetypeError):  # The holder finds out when it confirms.
                self.confirm()
