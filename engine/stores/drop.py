"""Ending a collection."""

import time
from typing import NamedTuple

from engine.stores.activity import trends_id
from engine.stores.authors import AuthorStore
from engine.stores.erasures import read_erasures
from engine.stores.events import EventStore
from engine.stores.journal import Journal
from engine.stores.rules import RuleBook, rules_id
from engine.stores.versions import Versions

_NODES_FOLLOW_SECONDS = 2.0


class Dropped(NamedTuple):
    """How many of each thing were deleted."""

    versions: int
    rules: int
    events: int


def drop(versions: Versions) -> Dropped:
    """Delete all that the engine holds of a collection. If it is interrupted, it can be run again."""
    state, name, store = versions.state, versions.collection, EventStore(versions.engine)
    with versions.build_lock():
        read_erasures(versions.engine)  # Reading stores those that only this collection knows.
        rules = len(RuleBook(state, name).read())
        deleted = versions.delete_all()
        if events := store.drop(name):
            time.sleep(_NODES_FOLLOW_SECONDS)  # Until then, nodes still store its events.
            events += store.drop(name)
        state.delete(rules_id(name))
        state.delete(trends_id(name))
        AuthorStore(state, name).delete()
        Journal(state, name).delete_all()
    return Dropped(deleted, rules, events)
