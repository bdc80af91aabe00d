"""Whether a version would show a live version's private rows to more people.

A row is known by its id and by its text. Phrases come and go, so messages are known by their channel.
Memory grows with the live version's private rows, and no further.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from functools import partial
from typing import Literal, NamedTuple

from core.index.entries import repository_of
from core.index.names import AUTHOR, CHANNEL, CONVERSATION, GIVEN, facet_value
from core.ledger.withdrawals import channel_of
from core.rows.row import Row
from core.text.folding import identity
from engine.client import Engine
from engine.stores.ledgers import served_rows, waiting_for
from engine.stores.version import Version

NO_TOKEN = "the collection would no longer need a token"
NAMED_ROWS = 10

_SAID = {facet_value("kind", kind) for kind in ("phrase", "link", "file")}
_NAMES = {facet_value("kind", kind) for kind in ("person", "operator")}

Key = tuple[Literal["id", "text", "channel", "said"], str]


class Holder(NamedTuple):
    """A scope that has a row. The public is the scope ""."""

    scope: str
    data: int  # a hash
    counted: bool
    language: str = ""
    name: str = ""  # for the operator


def widenings(engine: Engine, live: Version, candidate: Version) -> list[str]:
    """Each way in which the candidate is more open than the live version, as a clause."""
    before, after = live.manifest, candidate.manifest
    reasons = []
    if before.needs_token and not after.needs_token:
        reasons.append(NO_TOKEN)
    if live.name == candidate.name:
        return reasons
    waiting, waiting_after = waiting_for(engine, live), waiting_for(engine, candidate)
    if not (before.private.entries or any(change.scopes for change in waiting.ledger)):
        return reasons
    has_public = before.public.entries or any(one.names and not one.scopes for one in waiting.ledger)
    if not (has_public or after.private.entries or any(change.scopes for change in waiting_after.ledger)):
        reasons.append("every live row is private, and every new one would be public")
    elif before.is_newer or after.is_newer:
        reasons.append("private rows of a newer format cannot be compared")
    elif names := widened(
        partial(served_rows, engine, live, waiting), served_rows(engine, candidate, waiting_after)
    ):
        more = f", and {len(names) - NAMED_ROWS:,} more" if len(names) > NAMED_ROWS else ""
        reasons.append(
            f"{len(names):,} of the private rows would become public, or visible in another scope: "
            f"{', '.join(names[:NAMED_ROWS])}{more}"
        )
    return reasons


def widened(live: Callable[[], Iterable[Row]], candidate: Iterable[Row]) -> list[str]:
    """The names of the rows that more people would see."""
    before = _by_key(row for row in live() if row.scope)
    after = _by_key(candidate, among=before)
    moved = {key for key in after if not _scopes(after[key]) <= _scopes(before[key])}
    public = _by_key((row for row in live() if not row.scope), among=moved) if moved else {}
    names = _moved_together(before, {key: after[key] for key in moved - public.keys() if key[0] == "said"})
    for key in moved:
        if (key[0] == "text" and _is_text_widened(before[key], after[key], public.get(key, []))) or (
            key[0] in ("id", "channel") and _is_row_widened(before[key] + public.get(key, []), after[key])
        ):
            names.add(before[key][0].name)
    return sorted(names)


def _is_row_widened(before: list[Holder], after: list[Holder]) -> bool:
    for holder in after:
        scopes = _scopes([one for one in before if one.language == holder.language] or before)
        if scopes.isdisjoint(("", holder.scope)):
            return True
    return False


def _is_text_widened(before: list[Holder], after: list[Holder], public: list[Holder]) -> bool:
    """Whether a private text has reached a new scope, other than as a different row that is spelled alike."""
    if public:  # Where the text was public already, only the private row's data can leak.
        secret = {one.data for one in before} - {one.data for one in public} - {hash("")}
        after = [one for one in after if one.data in secret]
    scopes = _scopes(before)
    stayers = [holder for holder in after if holder.scope in scopes]
    known_data = {holder.data for holder in before + stayers}
    return any(
        not stayers or (not holder.counted and holder.data in known_data)
        for holder in after
        if holder.scope not in scopes
    )


def _moved_together(before: dict[Key, list[Holder]], moved: dict[Key, list[Holder]]) -> set[str]:
    """Where no channel shows it: phrases that the same people said become public, or most of a scope's move."""
    sizes = Counter(scope for key in before if key[0] == "said" for scope in _scopes(before[key]))
    moves: dict[tuple[str, str], list[str]] = defaultdict(list)
    for key, holders in moved.items():
        for source in (sources := _scopes(before[key])):
            for target in _scopes(holders) - sources:
                moves[source, target].append(holders[0].name)
    return {
        name
        for (source, target), names in moves.items()
        if not target or 2 * len(names) > sizes[source]
        for name in names
    }


def _by_key(rows: Iterable[Row], among: Container[Key] | None = None) -> dict[Key, list[Holder]]:
    holders: dict[Key, list[Holder]] = defaultdict(list)
    for row in rows:
        for key in _keys_of(row):
            if among is None or key in among:
                holders[key] += (
                    Holder(row.scope, hash(row.data), row.origin == "counted", language, _name_of(row))
                    for language in row.languages or [""]
                )
    return dict(holders)


def _keys_of(row: Row) -> Iterator[Key]:
    if channel := channel_of(row):
        yield "channel", channel
    elif row.origin == "counted" and not _SAID.isdisjoint(row.facets):
        who_and_where = (sorted(row.values_of(facet)) for facet in (AUTHOR, CHANNEL, CONVERSATION))
        yield "said", repr([identity(row.text), *who_and_where])
    elif not (row.values_of(GIVEN) or (row.origin == "counted" and not _NAMES.isdisjoint(row.facets))):
        yield "text", identity(row.text)  # A brand or a person only follows other rows.
        if row.row_id:
            yield "id", row.row_id


def _name_of(row: Row) -> str:
    if row.variant and row.row_id:
        return f"the repository {repository_of(row.row_id)!r}"
    has_id = row.row_id and row.origin == "listed"
    return f"{row.text[:60]!r} (id {row.row_id!r})" if has_id else repr(row.text[:60])


def _scopes(holders: list[Holder]) -> set[str]:
    return {holder.scope for holder in holders}
