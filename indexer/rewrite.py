"""The content of a version that is made from another one's entries. It needs no sources."""

from collections.abc import Iterable, Iterator

from core.changes import Change
from core.index.manifest import Manifest
from core.ledger.ledger import Ledger
from core.ledger.settling import Settling
from core.rows.row import Row
from engine.client import Engine
from engine.stores.erasures import read_erasures
from engine.stores.ledgers import Known
from indexer.changes import note_listed
from indexer.old_formats import in_present_format
from indexer.tally import Tally
from indexer.write import Content


def from_version(old: Manifest, rows: Iterable[Row], known: Known) -> Content:
    facts = old.facts
    settling = Settling(Ledger(known.waiting), facts)

    def settled() -> Iterator[Row]:
        yield from settling.of_all(in_present_format(rows, old.format, facts))
        note_listed(known.ledger, known.new_puts, settling.set_aside)

    return Content(settled(), settling, facts, known.ledger, known.head, Tally())


def erasures_for(engine: Engine, old: Manifest) -> list[Change]:
    """A manifest of an earlier format does not say whether it has messages."""
    return read_erasures(engine) if old.has_messages or not old.is_current else []
