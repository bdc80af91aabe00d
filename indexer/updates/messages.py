"""The changes that take in new messages. The old ones are not read: the live entries say who wrote them."""

from collections.abc import Iterable, Iterator
from itertools import chain

from core.changes import Change
from core.index.analysis import MAX_LISTED_FACETS
from core.index.names import AUTHOR, scope_tag
from core.ledger.identity import split
from core.rows.row import Row
from core.safety.screen import Screen
from core.settings import CollectionSettings
from indexer.context import Reading
from indexer.messages.counting import Said
from indexer.messages.reading import may_publish, name_rows, row_of, said_in, screened
from indexer.tally import Tally
from indexer.updates.inventory import Inventory


def message_changes(reading: Reading, inventory: Inventory, rare: dict[str, list[str]]) -> Iterator[Change]:
    """From the table `messages`.

    `rare` has the authors and channels of what too few have said in earlier updates. It gains this one's.
    """
    workspace, manifest = reading.workspace, inventory.manifest
    is_open = not manifest.needs_token

    def with_enough_authors(all_said: Iterator[Said]) -> Iterator[Row]:
        for said in all_said:
            if not (said.scope or _standing(inventory, said.name, "")):
                facets = sorted({*said.facets, *rare.pop(key := scope_tag(said.name), ())})
                said = said._replace(
                    facets=facets, weight=said.weight * _authors(facets) / _authors(said.facets)
                )
                if not may_publish(said, manifest.min_users, is_open):
                    rare[key] = facets
                    continue
            yield row_of(said)

    for sample, said in said_in(workspace, CollectionSettings(min_users=manifest.min_users), 1, Tally()):
        screen = Screen(manifest.options, sample, manifest.vouched)
        for row in screened(
            chain(name_rows(workspace), with_enough_authors(said)), screen, reading.tally, is_open=is_open
        ):
            if not _was_deleted_since(reading, row) and (merged := _merged(inventory, row)):
                yield inventory.change_of([merged], [row.scope] if row.scope else ())


def _was_deleted_since(reading: Reading, row: Row) -> bool:
    deletes = (one for one in reading.ledger.under(row.id) if not one.names and one.at > row.written_at)
    return any(split([row], change)[0] for change in deletes)


def _standing(inventory: Inventory, row_id: str, scope: str) -> Row | None:
    return next((row for row in inventory.with_id(row_id) if row.scope == scope and not row.locale), None)


def _merged(inventory: Inventory, row: Row) -> Row | None:
    """The row with what its entry has already. None if that leaves the entry as it is."""
    if not (entry := _standing(inventory, row.id, row.scope)):
        return row
    if not (new := set(row.facets).difference(entry.facets)) or row.facets[0] not in entry.facets:
        return None
    if len(entry.facets) > MAX_LISTED_FACETS:  # It is popular enough to wait for the next build.
        return None
    gain = float(row.count_) * (_authors(new) / _authors(row.facets) if any(map(_is_author, new)) else 0)
    return row._replace(
        text=entry.text, count_=float(entry.count_) + gain, facets=(*entry.facets, *sorted(new))
    )


def _is_author(facet: str) -> bool:
    return facet.startswith(f"{AUTHOR}:")


def _authors(facets: Iterable[str]) -> int:
    return max(sum(map(_is_author, facets)), 1)
