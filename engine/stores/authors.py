"""What a collection of messages remembers of authors, beside its versions."""

import json
from itertools import islice

from pydantic import BaseModel

from engine.stores.lock import LEASE_SECONDS, Lock
from engine.stores.state import State

MAX_RARE = 300_000  # the latest


class Authors(BaseModel):
    """Texts and erased people are named by hashes."""

    erased: dict[str, float] = {}  # as release 0.1.0 stored them. See erasures.py.
    rare: dict[str, list[str]] = {}  # the authors and channels of what too few have said in updates


class AuthorStore:
    """Reads and writes one collection's. Hold its lock from reading to writing."""

    def __init__(self, state: State, collection: str) -> None:
        self._state, self._id = state, f"authors.{collection}"

    def lock(self) -> Lock:
        return Lock(self._state, f"update.{self._id}", wait=LEASE_SECONDS + 5)

    def read(self) -> Authors:
        stored = self._state.read(self._id)
        return Authors.model_validate_json(stored.body["authors"]) if stored else Authors()

    def write(self, authors: Authors) -> None:
        rare = dict(islice(authors.rare.items(), max(len(authors.rare) - MAX_RARE, 0), None))
        self._state.put(self._id, {"authors": json.dumps({"erased": authors.erased, "rare": rare})})

    def delete(self) -> None:
        self._state.delete(self._id)
