"""The table `messages`: every source's, less what was erased or taken back, each in the scopes that hold now."""

from collections.abc import Iterable, Iterator
from math import inf
from typing import Any

from core.changes import Change
from core.index.names import channel_key, scope_tag
from core.ledger.withdrawals import author_tag
from core.rows.cells import scopes_in
from core.sources import Source
from indexer.context import Reading
from indexer.messages.message import Message, Notices, author_facet, channel_name, place_facet, publishable
from indexer.messages.sources import messages_of
from indexer.workspace import Workspace

_TEXTS = "VARCHAR[]"
_COLUMNS = dict.fromkeys((*Message._fields, "author_facet", "channel_facet", "channel_key"), "VARCHAR") | {
    **dict.fromkeys(("other_names", "files", "links"), _TEXTS),
    **dict.fromkeys(("moment", "edited"), "DOUBLE"),
}
_NEVER = 1e18  # for infinity, which JSON lacks


def load(reading: Reading, sources: Iterable[Source]) -> Notices:
    """It has a row for each scope of each message, and a scope is a tag."""
    workspace, tally, notices = reading.workspace, reading.tally, Notices()
    erased = {one.id: one.at for one in reading.ledger.wide() if one.subject == "author"}

    def rows() -> Iterator[tuple[Any, ...]]:
        messages = (message for source in sources for message in messages_of(reading, source, notices))
        for one in publishable(messages, tally):
            until = (
                max(erased.get(author_tag(name), -inf) for name in (one.author, one.name)) if erased else -inf
            )
            if (one.moment or -inf) <= until > -inf:
                tally.skipped["by a person who was erased"] += 1
                continue
            about = author_facet(one), place_facet(one), channel_key(one.channel_id)
            for scope in tags_in(one.scope):
                yield (*one._replace(scope=scope, channel=channel_name(one)), *about)

    workspace.spool("messages", _COLUMNS, rows())
    tally.refuse_if_too_bad()
    _drop_retracted(reading, notices)
    listed = (Change(channel_key(key), scopes=tags_in(cell)) for key, cell in notices.closed.items())
    close_channels(workspace, listed)
    return notices


def tags_in(cell: str) -> tuple[str, ...]:
    return tuple(sorted(map(scope_tag, scopes_in(cell)))) if cell else ("",)


def close_channels(workspace: Workspace, closings: Iterable[Change]) -> None:
    """Move each channel's messages from the scopes `within`, or from any, to its `scopes`."""
    columns = {"channel_key": "VARCHAR", "earlier": _TEXTS, "scopes": _TEXTS}
    workspace.spool("closed", columns, ((one.id, one.within, one.scopes) for one in closings))
    workspace.db.execute("""
        CREATE OR REPLACE TABLE moved AS
        SELECT messages.rowid AS number, scopes FROM messages JOIN closed USING (channel_key)
        WHERE coalesce(list_contains(earlier, scope), true) AND NOT list_contains(scopes, scope);
        INSERT INTO messages BY NAME
        SELECT messages.* REPLACE (unnest(scopes) AS scope) FROM messages JOIN moved ON number = messages.rowid;
        DELETE FROM messages WHERE rowid IN (SELECT number FROM moved);
    """)


def still_closed(workspace: Workspace, closings: Iterable[Change]) -> list[Change]:
    """A channel is open again once it has a newer message in a scope that it was taken from."""
    newest = "SELECT channel_key, scope, max(moment) FROM messages WHERE moment IS NOT NULL GROUP BY ALL"
    times = {(key, scope): moment for key, scope, moment in workspace.stream(newest)}
    return [
        one for one in closings if all(times.get((one.id, scope), 0) <= one.at for scope in one.within or ())
    ]


def _drop_retracted(reading: Reading, notices: Notices) -> None:
    """Only a message's latest wording counts. An edit leaves its attachments."""
    known = ((one.id, one.edited or _NEVER) for one in reading.ledger.wide() if one.subject == "message")
    noticed = ((one.id, min(one.edited, _NEVER)) for one, _ in notices.retractions)
    reading.workspace.spool("ended", {"id": "VARCHAR", "until": "DOUBLE"}, [*known, *noticed])
    reading.workspace.db.execute("INSERT INTO ended SELECT id, edited FROM messages WHERE edited > 0")
    [deleted] = reading.workspace.row(
        f"DELETE FROM messages WHERE id <> '' AND id IN (SELECT id FROM ended WHERE until = {_NEVER})"
    )
    reading.workspace.db.execute("""
        UPDATE messages SET text = '', links = [] FROM (SELECT id, max(until) AS until FROM ended GROUP BY id) AS ended
        WHERE messages.id = ended.id AND edited < until AND messages.id <> ''
    """)
    if deleted:
        reading.tally.skipped["deleted since"] += deleted
