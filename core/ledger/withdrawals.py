"""Withdrawals that are wider than one row: of a repository, a channel, a message or an author.

An entry of messages knows its authors and its channels, but not who said it where. So where that leaves
a doubt, the entry goes, and the next build works it out from the messages themselves.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import inf

import msgspec

from core.changes import Change
from core.index.entries import repository_of
from core.index.manifest import SourceFacts
from core.index.names import (
    AUTHOR,
    CHANNEL,
    CONVERSATION,
    ENOUGH,
    MESSAGE,
    channel_key,
    facet_value,
    scope_tag,
)
from core.rows.row import Row
from core.text.folding import identity

A_CHANNEL, A_FILE, A_PERSON = (facet_value("kind", kind) for kind in ("channel", "file", "person"))


def author_tag(name: str) -> str:
    """How an erasure names a person's id or handle."""
    return scope_tag(facet_value(AUTHOR, name))


def authors_of(row: Row) -> list[str]:
    return [facet for facet in row.facets if facet.startswith(f"{AUTHOR}:")]


def handle_of(row: Row) -> str:
    """Empty unless the row is a person. An upgraded version of format 1 also has each name after `from:`."""
    name = row.text.removeprefix(f"{AUTHOR}:")
    return name[1:] if name.startswith("@") and (A_PERSON in row.facets or name != row.text) else ""


def channel_of(row: Row) -> str:
    """Empty unless the row is a channel."""
    if A_CHANNEL not in row.facets or row.origin != "counted":
        return ""
    return channel_key(str(msgspec.json.decode(row.data).get("id") or row.text))


class Withdrawals:
    """Some of them, ready to be applied to rows. Each applies to the rows that are older than it."""

    def __init__(self, changes: Iterable[Change], facts: SourceFacts) -> None:
        self._facts = facts
        self.repositories: dict[str, Change] = {}
        self.channels: dict[str, Change] = {}
        self.erasures: dict[str, Change] = {}  # by the author's tag
        self.retractions: dict[str, list[Change]] = defaultdict(list)  # likewise
        self.deleted: dict[str, Change] = {}  # messages, by their value of the facet
        self._closed: dict[str, list[Change]] = defaultdict(list)  # by the channel's value of the facet
        for change in changes:
            if change.subject == "repository":
                self.repositories[change.id] = change
            elif change.subject == "author":
                self.erasures[change.id] = change
            elif change.subject == "channel":
                self.channels[change.id] = change
                for place in change.facets:
                    self._closed[place].append(change)
            elif change.subject == "message":
                self.retractions[change.author].append(change)
                if change.is_deletion:
                    self.deleted[f"{MESSAGE}:{change.id}"] = change

    def __bool__(self) -> bool:
        return bool(self.repositories or self.channels or self.erasures or self.retractions)

    def left_of(self, row: Row, before: float = inf) -> list[Row]:
        """What those that were made before that time leave of the row. That is the row itself if none applies."""
        period = _Period(row.written_at, before)
        if row.variant:
            return [] if period.has(self.repositories.get(repository_of(row.row_id))) else [row]
        if row.origin != "counted" and not handle_of(row):
            return [row]
        left = self._without_erased(row, period)
        left = left and self._without_retracted(left, period)
        return list(self._in_scopes(left, period)) if left else []

    def _without_erased(self, row: Row, period: "_Period") -> Row | None:
        if not self.erasures:
            return row
        if (handle := handle_of(row)) and period.has(self.erasures.get(author_tag(handle))):
            return None
        authors = authors_of(row)
        if not (erased := [one for one in authors if period.has(self.erasures.get(scope_tag(one)))]):
            return row
        return row.without(*erased) if len(erased) < len(authors) else None

    def _without_retracted(self, row: Row, period: "_Period") -> Row | None:
        if not self.retractions or A_PERSON in row.facets:
            return row
        if attached_to := [facet for facet in row.facets if facet.startswith(f"{MESSAGE}:")]:
            deleted = [facet for facet in attached_to if period.has(self.deleted.get(facet))]
            enough = len(attached_to) - len(deleted) >= self._authors_needed(row)
            return row if not deleted else row.without(*deleted) if enough else None
        left, phrase = row, scope_tag(identity(row.text))
        for author in authors_of(row):
            for change in filter(period.has, self.retractions.get(scope_tag(author), ())):
                if _was_in(row, phrase, change):
                    stale = (f"{ENOUGH}:{place}" for place in change.facets)
                    left = left.without(author, *stale)
        return left if left is row or len(authors_of(left)) >= self._authors_needed(row) else None

    def _in_scopes(self, row: Row, period: "_Period") -> Iterator[Row]:
        def closes(change: Change | None) -> bool:
            return bool(change and period.has(change) and row.scope in (change.within or ()))

        if self.channels and (change := self.channels.get(channel_of(row))) and closes(change):
            yield from (row._replace(scope=scope) for scope in change.scopes)
            return
        places = [facet for facet in row.facets if facet.startswith(f"{CHANNEL}:")] if self.channels else []
        closed = {place: one for place in places for one in self._closed.get(place, ()) if closes(one)}
        if not closed:
            yield row
            return
        others = [place for place in places if place not in closed]
        if any(self._authors_needed(row) == 1 or f"{ENOUGH}:{place}" in row.facets for place in others):
            yield row.without(*closed, *(f"{ENOUGH}:{place}" for place in closed))
        for place, change in closed.items():
            moved = row.without(*(other for other in places if other != place))
            yield from (moved._replace(scope=scope) for scope in change.scopes)

    def _authors_needed(self, row: Row) -> int:
        is_one_enough = row.scope or (A_FILE in row.facets and self._facts.needs_token)
        return 1 if is_one_enough else self._facts.min_users


class _Period(msgspec.Struct, gc=False):
    start: float
    end: float

    def has(self, change: Change | None) -> bool:
        return change is not None and self.start < change.at < self.end


def _was_in(row: Row, phrase: str, retraction: Change) -> bool:
    """Whether the row may come from the message, given that the message's author wrote it."""
    if A_FILE in row.facets and not retraction.is_deletion:
        return False
    if A_FILE not in row.facets and retraction.phrases is not None and phrase not in retraction.phrases:
        return False
    has_places = row.values_of(CHANNEL) or row.values_of(CONVERSATION)
    return not has_places or not set(retraction.facets).isdisjoint(row.facets)
