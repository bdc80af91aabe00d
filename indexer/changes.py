"""Where a build's sources meet the collection's ledger."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from core.changes import Change
from core.index.entries import file_id
from core.index.manifest import SourceFacts
from core.index.names import PUT
from core.ledger.identity import by_scope, named_in
from core.ledger.ledger import Ledger, is_read_anew, unlisted_puts
from core.ledger.marks import marks_in, marks_of
from core.rows.row import Row
from indexer.context import Reading

# Given some puts, it notes in the ledger those whose rows an earlier build read from a source.
LookBack = Callable[[Sequence[Change]], None]


def with_changes(reading: Reading, rows: Iterable[Row], look_back: LookBack) -> Iterator[Row]:
    """The rows that hold, of the sources and of the puts."""
    ledger, settling, facts = reading.ledger, reading.settling, reading.facts
    yield from settling.of_unnamed(rows)

    end_updates(ledger, facts)
    note_listed(ledger, unlisted_puts(ledger), settling.set_aside)
    look_back(unlisted_puts(ledger))
    facts.written_at = min(reading.written, default=None)
    standing: set[tuple[str, str]] = set()
    puts = set()
    for row in settling.of_named(max(reading.written, default=facts.sources_read_at)):
        standing.add((row.scope, row.text))
        if PUT in row.facets:
            puts.add(row.id)
        yield row

    if puts:
        reading.tally.notes.append(f"Puts kept, since no source has a newer word on them: {len(puts):,}")
    if settling.gone:
        reading.tally.notes.append(f"Texts left out for a newer put or delete: {len(settling.gone):,}")
    in_use = marks_of(standing)
    for change in (one for some in ledger.rows.values() for one in some):
        for mark in {*(change.marks or marks_in([""] * (not change.names), change.id))} - in_use:
            reading.withdrawn_texts[mark] = max(change.at, reading.withdrawn_texts.get(mark, 0))


def note_listed(ledger: Ledger, puts: Iterable[Change], source_rows: Mapping[str, list[Row]]) -> None:
    """Such a put ends once a newer source lacks its row. Any other is the only source of its row, and stays."""
    rows = {
        row_id: by_scope(row for row in some if row.origin != "counted")
        for row_id, some in source_rows.items()
    }
    ledger.note_listed([put for put in puts if named_in(rows.get(put.id, {}), put)])


def end_updates(ledger: Ledger, facts: SourceFacts) -> None:
    """Forget the updates of the messages and the repositories that a build reads anew."""
    ended = [one for one in ledger if one.is_derived and one.names and is_read_anew(one, facts)]
    were_deleted = {file_id(one.id) for one in ledger.wide() if one.subject == "repository"}
    ledger.discard(ended)
    # The time stays at which a deleted repository was added again.
    ledger.add(Change(one.id, at=one.at, is_derived=True) for one in ended if one.id in were_deleted)


def deleted_repositories(ledger: Ledger) -> set[str]:
    """Only an update that names one brings it back, since its folder may go on changing."""
    return {
        change.id
        for change in ledger.wide()
        if change.subject == "repository"
        and all(one.at < change.at for one in ledger.under(file_id(change.id)))
    }
