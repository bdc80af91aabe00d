"""Putting back the changes that the state index has lost."""

from collections.abc import Iterable
from functools import reduce

from core.changes import Change, Position, later_of
from core.ledger.ledger import Held, Ledger
from engine.stores.erasures import add_erasures
from engine.stores.journal import Journal
from engine.stores.ledgers import known_changes
from engine.stores.versions import Versions


def put_back(versions: Versions, remembered: Iterable[Change]) -> int:
    """Bring every kept version up to date with what a node or another version knows.

    Return how many changes the live one lacked.
    """
    engine, name, live = versions.engine, versions.collection, versions.last_live()
    kept = [one for one in versions.all() if one.manifest.finished and not one.manifest.is_newer]
    ledgers = {version.name: known_changes(engine, name, version).ledger for version in kept}
    live_name = live.name if live and live.name in ledgers else None
    of_live = ledgers[live_name] if live_name else known_changes(engine, name, live).ledger
    everything = Ledger([*remembered, *of_live])
    for ledger in ledgers.values():
        everything.add(change for change in ledger if not change.is_derived)

    lacked = {one.name: Held(ledgers[one.name], one.manifest).lacking(everything) for one in kept}
    lacked_by_live = (
        lacked[live_name] if live_name else known_changes(engine, name, None).ledger.lacking(everything)
    )
    lost = Ledger(change for some in (lacked_by_live, *lacked.values()) for change in some)
    # A version passes over the batches up to its own position, so these come after all of those.
    since = reduce(later_of, (version.manifest.position for version in kept), Position())
    Journal(versions.state, name).append_all(sorted(lost, key=lambda change: change.at), since)
    add_erasures(versions.state, everything.wide())
    versions.declare_intact()
    return len(lacked_by_live)
