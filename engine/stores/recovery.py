"""Putting back the changes that the state index has lost."""

from collections.abc import Iterable

from core.changes import Change, Position, later_of
from core.ledger.ledger import Held, Ledger
from engine.stores.erasures import add_erasures
from engine.stores.journal import Journal
from engine.stores.ledgers import known_changes
from engine.stores.version import Version
from engine.stores.versions import Versions


def put_back(versions: Versions, remembered: Iterable[Change]) -> int:
    """Bring every kept version up to date with what a node or another version knows.

    Return how many changes the live one lacked.
    """
    engine, name, live = versions.engine, versions.collection, versions.last_live()
    kept = [one for one in versions.all() if one.manifest.finished and not one.manifest.is_newer]
    everything = Ledger([*remembered, *known_changes(engine, name, live).ledger])
    for version in kept:
        everything.add(one for one in known_changes(engine, name, version).ledger if not one.is_derived)

    lacked = {version.name: _lacked(versions, version, everything) for version in kept}
    lacked_by_live = (
        lacked[live.name] if live and live.name in lacked else _lacked(versions, None, everything)
    )
    lost = Ledger(change for some in (lacked_by_live, *lacked.values()) for change in some)
    # A version passes over the batches up to its own position, so these come after all of those.
    since = Position()
    for version in kept:
        since = later_of(since, version.manifest.position)
    Journal(versions.state, name).append_all(sorted(lost, key=lambda change: change.at), since)
    add_erasures(versions.state, everything.wide())
    versions.declare_intact()
    return len(lacked_by_live)


def _lacked(versions: Versions, version: Version | None, changes: Ledger) -> list[Change]:
    has = known_changes(versions.engine, versions.collection, version).ledger
    return (Held(has, version.manifest) if version else has).lacking(changes)
