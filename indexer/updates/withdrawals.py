"""What new messages take back of the old ones: channels that have closed, and wordings that have gone."""

from collections.abc import Iterable
from typing import NamedTuple

from core.changes import Change
from core.errors import ForetypeError
from core.index.names import CHANNEL, channel_key, facet_value, scope_tag
from core.ledger.withdrawals import A_CHANNEL, channel_of
from core.rows.schema import MESSAGES
from core.sources import Source
from indexer.context import Reading
from indexer.messages import loading
from indexer.messages.retractions import new_retractions
from indexer.updates.inventory import Inventory


def withdrawals_in(reading: Reading, inventory: Inventory, source: Source) -> list[Change]:
    """Load the table `messages`. Return what it and the exports' notices take back of the earlier ones."""
    if not inventory.manifest.has_messages:
        raise ForetypeError(
            "The collection has no messages to add to. Start it with `foretype index messages`."
        )
    workspace, notices = reading.workspace, loading.load(reading, [source])
    named = workspace.stream("SELECT DISTINCT channel_key, channel FROM messages")
    channels = _channels(
        inventory, [*named, *((channel_key(key), name) for key, name in notices.names.items())]
    )
    _guard_scopes(reading, inventory, source)

    # A channel that is known to be private stays so, whatever these messages say.
    private = {key: tuple(sorted(one.scopes)) for key, one in channels.items() if "" not in one.scopes}
    closed = (one for one in reading.ledger.wide() if one.subject == "channel")
    still_closed = [one for one in closed if private.get(one.id) == one.scopes]
    loading.close_channels(workspace, still_closed)
    loading.close_channels(
        workspace, (Change(key, scopes=some, within=("",)) for key, some in private.items())
    )

    listed = {channel_key(key): loading.tags_in(cell) for key, cell in notices.closed.items()}
    given = workspace.stream("SELECT channel_key, list_sort(list(DISTINCT scope)) FROM messages GROUP BY 1")
    # In a table, a channel may have public and private messages side by side.
    open_to_all = {"", *inventory.manifest.row_schema.source_scopes.get(MESSAGES, ())}
    scoped = {
        key: tuple(scopes)
        for key, scopes in given
        if key in channels and channels[key].scopes <= open_to_all and open_to_all.isdisjoint(scopes)
    }
    closings = [
        Change(key, facets=(*sorted(channels[key].places),), scopes=scopes, subject="channel", within=within)
        for key, scopes in (scoped | listed).items()
        if key in channels and (lost := channels[key].scopes.difference(scopes))
        for within in [tuple(sorted({"", *lost}))]
    ]
    return [*closings, *new_retractions(reading, notices)]


def forget_rare(rare: dict[str, list[str]], withdrawals: Iterable[Change]) -> None:
    """What was taken back must not count towards the threshold later."""
    changes = list(withdrawals)
    closed = {place for change in changes if change.subject == "channel" for place in change.facets}
    unknown = {change.author for change in changes if change.subject == "message" and change.phrases is None}
    phrases = {phrase for change in changes for phrase in change.phrases or ()}
    for key, facets in list(rare.items()) if changes else ():
        if key in phrases or not closed.isdisjoint(facets) or not unknown.isdisjoint(map(scope_tag, facets)):
            del rare[key]


class _Channel(NamedTuple):
    scopes: set[str]
    places: set[str]  # its values of the facet


def _channels(inventory: Inventory, named: Iterable[tuple[str, str]]) -> dict[str, _Channel]:
    """By their keys. `named` are the key and the name of those in the new messages."""
    channels: dict[str, _Channel] = {}
    for row in inventory.rows_with_facets(A_CHANNEL):
        channel = channels.setdefault(channel_of(row), _Channel(set(), set()))
        channel.scopes.add(row.scope)
        channel.places.add(facet_value(CHANNEL, row.text.removeprefix("#")))
    # Where a channel's own entry was deleted or blocked, its phrases tell.
    taken = {place for channel in channels.values() for place in channel.places}
    for key, name in named:
        place = facet_value(CHANNEL, name)
        rows = () if key in channels or place in taken else inventory.rows_with_facets(place)
        if scopes := {row.scope for row in rows}:
            channels[key] = _Channel(scopes, {place})
    return channels


def _guard_scopes(reading: Reading, inventory: Inventory, source: Source) -> None:
    lacks_scopes = not inventory.manifest.public.entries or not all(reading.scope_columns.values())
    has_public = reading.workspace.row("SELECT bool_or(scope = '') FROM messages")[0]
    if has_public and inventory.has_private_entries and lacks_scopes and source.columns.get("scope") != "":
        raise ForetypeError(
            "The collection has private messages, and these have no scope. Give them a scope column or --scope. "
            "If they are open to all, add --column scope= with no name."
        )
