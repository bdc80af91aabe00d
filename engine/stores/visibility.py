"""Whether a version would show a live version's private rows to more people.

A row is known by its text. Memory grows with the live version's private rows, and no further.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import msgspec

from core.text.folding import identity
from engine.client import Engine
from engine.stores.version import StoredEntry, Version, served_entries, waiting_changes

NO_TOKEN = "the collection would no longer need a token"


class Holder(NamedTuple):
    """A scope that has a row with some text. The public is the scope ""."""

    scope: str
    data: int  # a hash
    counted: bool


def widenings(engine: Engine, live: Version, candidate: Version) -> list[str]:
    """Each way in which the candidate is more open than the live version, as a clause. No row is quoted."""
    before, after = live.manifest, candidate.manifest
    reasons = []
    if before.needs_token and not after.needs_token:
        reasons.append(NO_TOKEN)
    if live.name == candidate.name:
        return reasons
    waiting, waiting_after = waiting_changes(engine, live), waiting_changes(engine, candidate)
    if not (before.private.entries or any(change.scopes for change in waiting.values())):
        return reasons
    has_public = before.public.entries or any(
        change.names and not change.scopes for change in waiting.values()
    )
    if not (has_public or after.private.entries or any(change.scopes for change in waiting_after.values())):
        reasons.append("every live row is private, and every new one would be public")
    elif before.is_newer or after.is_newer:
        reasons.append("private rows of a newer format cannot be compared")
    elif widened := _count_widened(
        partial(served_entries, engine, live, waiting), served_entries(engine, candidate, waiting_after)
    ):
        reasons.append(f"{widened:,} private rows would become public, or visible in another scope")
    return reasons


def is_widened(before: list[Holder], after: list[Holder]) -> bool:
    """Whether a private text has reached a new scope, other than as a different row that is spelled alike."""
    scopes = {holder.scope for holder in before}
    stayers = [holder for holder in after if holder.scope in scopes]
    known_data = {holder.data for holder in before + stayers}
    return any(
        not stayers or (not holder.counted and holder.data in known_data)
        for holder in after
        if holder.scope not in scopes
    )


def _count_widened(live: Callable[[], Iterable[StoredEntry]], candidate: Iterable[StoredEntry]) -> int:
    before = _by_name(one for one in live() if one.scopes)
    after = _by_name(one for one in candidate if identity(one.entry.text) in before)
    widened = {name for name, holders in after.items() if is_widened(before[name], holders)}
    if widened:
        # Where the text was public already, only the private row's data can leak.
        public = _by_name(one for one in live() if not one.scopes and identity(one.entry.text) in widened)
        for name, holders in public.items():
            secret = {one.data for one in before[name]} - {one.data for one in holders} - {_hash(None)}
            if not is_widened(before[name], [one for one in after[name] if one.data in secret]):
                widened.remove(name)
    return len(widened)


def _by_name(rows: Iterable[StoredEntry]) -> dict[str, list[Holder]]:
    holders: dict[str, list[Holder]] = defaultdict(list)
    for entry, _, scopes, counted in rows:
        holders[identity(entry.text)] += (
            Holder(scope, _hash(entry.data), counted) for scope in scopes or [""]
        )
    return dict(holders)


def _hash(data: object) -> int:
    return hash(msgspec.json.encode(data))
