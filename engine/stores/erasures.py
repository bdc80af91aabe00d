"""The people who were erased. They belong to no collection, so that they stay out of any that is built later."""

from collections.abc import Iterable

from core.changes import Change
from engine.client import Engine
from engine.stores.authors import AuthorStore
from engine.stores.ledgers import held_by
from engine.stores.state import State
from engine.stores.version import Version
from engine.stores.versions import collection_names, read_manifest

_ID = "erasures"


def read_erasures(engine: Engine) -> list[Change]:
    """Every version holds those before it, which makes up for a state index that has lost them."""
    stored = State(engine).read(_ID)
    times: dict[str, float] = stored.body["people"] if stored else {}
    found = (
        []
        if stored
        else [one for name in collection_names(engine) for one in _of_one_collection(engine, name)]
    )
    reply = engine.request("GET", f"/{engine.prefix}.*/_mapping?filter_path=*.mappings._meta.foretype.erased")
    erased = {index: about["mappings"]["_meta"]["foretype"]["erased"] for index, about in reply.items()}
    if max(erased.values(), default=0) > max(times.values(), default=0):
        index = max(erased, key=erased.__getitem__)
        found += held_by(engine, Version("", index, read_manifest(engine, index))).wide()
    return add_erasures(State(engine), found) if found or not stored else _as_changes(times)


def add_erasures(state: State, changes: Iterable[Change]) -> list[Change]:
    """Store the erasures among the changes, and return all that there are."""
    new = [change for change in changes if change.subject == "author"]
    while True:
        stored = state.read(_ID)
        times: dict[str, float] = dict(stored.body["people"]) if stored else {}
        for change in new:
            times[change.id] = max(change.at, times.get(change.id, 0))
        if (stored and times == stored.body["people"]) or state.write(_ID, {"people": times}, stored):
            return _as_changes(times)


def _of_one_collection(engine: Engine, collection: str) -> list[Change]:
    """Release 0.1.0 stored them for each collection."""
    return _as_changes(AuthorStore(State(engine), collection).read().erased)


def _as_changes(times: dict[str, float]) -> list[Change]:
    return [Change(tag, at=at, subject="author") for tag, at in times.items()]
