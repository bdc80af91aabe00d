"""One build: read the sources, write a new version, check it, and move the alias.

The live version is untouched until the last step. A build that fails deletes what it made, and
the next build deletes what a killed one left.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from core.changes import Change, Position
from core.errors import ForetypeError
from core.index.manifest import SourceFacts
from core.rows.row import Row
from core.settings import Settings
from engine.stores.erasures import read_erasures
from engine.stores.journal import Journal
from engine.stores.ledgers import Known, known_changes
from engine.stores.rules import RuleBook
from engine.stores.version import Version, stored_rows
from engine.stores.versions import Versions
from indexer.changes import LookBack, end_updates, note_listed
from indexer.context import Reading
from indexer.progress import Steps
from indexer.reading import read_rows
from indexer.release import Outcome, Plan, check, release
from indexer.tally import Tally
from indexer.workspace import open_workspace
from indexer.write import Content, Job, written_version


class Built(NamedTuple):
    """A finished build, whether or not it went live."""

    version: Version
    tally: Tally
    state: Outcome


def build(settings: Settings, versions: Versions, plan: Plan, steps: Steps) -> Built:
    with versions.build_lock() as lock, open_workspace(settings, versions) as workspace:
        live, latest, read_at = versions.last_live(), versions.best_informed(), versions.state.now()
        known = known_changes(versions.engine, versions.collection, latest)
        facts = SourceFacts(created=datetime.fromtimestamp(read_at, UTC), read_at=read_at)
        if latest:  # Its repositories may have left the sources.
            end_updates(known.ledger, latest.manifest.model_copy(update={"read_at": read_at}))
        if any(source.kind == "messages" for source in plan.collection.sources):
            known.ledger.add(read_erasures(versions.engine))
        rules = RuleBook(versions.state, versions.collection).read()
        reading = Reading(workspace, plan.collection, rules, known.ledger, facts)
        content = from_sources(reading, known.head, partial(_look_back, versions, latest, known))

        job = Job(versions, workspace, plan.collection, steps)
        with written_version(
            job, content._replace(rows=_at_least_one(content.rows, reading.tally))
        ) as version:
            if latest:
                Journal(versions.state, versions.collection).append_all(reading.noticed, known.head)
            check(job, version, live, plan, is_built=True)
            lock.confirm()
        state = release(versions, version, live, plan)
        versions.prune(settings.grace_seconds, keep_staged=True)
    return Built(version, reading.tally, state)


def from_sources(reading: Reading, position: Position, look_back: LookBack = lambda _: None) -> Content:
    rows = read_rows(reading, look_back)
    return Content(rows, reading.settling, reading.facts, reading.ledger, position, reading.tally)


def _look_back(versions: Versions, latest: Version | None, known: Known, puts: Sequence[Change]) -> None:
    """The version's entries are read only for a new put whose row no source has."""
    unsourced = {put.id for put in puts}
    if latest and (new := [put for put in known.new_puts if put.id in unsourced]):
        ids, rows = {put.id for put in new}, defaultdict(list)
        for row in stored_rows(versions.engine, latest):
            if row.id in ids:
                rows[row.id].append(row)
        note_listed(known.ledger, new, rows)


def _at_least_one(rows: Iterable[Row], tally: Tally) -> Iterator[Row]:
    has_entry = False
    for row in rows:
        has_entry = has_entry or row.origin in ("listed", "counted")
        yield row
    if not has_entry:
        tally.refuse_if_too_bad()
        raise ForetypeError("\n".join(["Nothing to suggest, so nothing was changed.", *tally.lines()]))
