"""How each collection's latest build from foretype.toml ended, so that nodes can show it as a metric."""

from typing import Literal, get_args

from engine.stores.state import State

Ending = Literal["live", "staged", "held", "refused", "failed"]
ENDINGS = get_args(Ending)

_ID = "builds"


def read_endings(state: State) -> dict[str, Ending]:
    stored = state.read(_ID)
    return stored.body["endings"] if stored else {}


def note_ending(state: State, collection: str, ending: Ending | None) -> None:
    """None forgets it, as when an operator has since made a version live."""
    while True:
        stored = state.read(_ID)
        before = stored.body["endings"] if stored else {}
        after = {name: one for name, one in (before | {collection: ending}).items() if one}
        if after == before or state.write(_ID, {"endings": after}, stored):
            return
