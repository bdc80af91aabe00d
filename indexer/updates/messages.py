"""The changes that take in new messages. The old ones are not read: the live entries say who wrote them."""

from collections.abc import Iterable, Iterator
from itertools import chain
from math import exp

from core.changes import Change
from core.errors import ForetypeError
from core.index.names import AUTHOR, scope_tag
from core.rows.cells import scopes_in
from core.safety.screen import Screen
from core.settings import CollectionSettings
from core.sources import Source
from indexer.messages.counting import Said
from indexer.messages.reading import may_publish, name_rows, row_of, said_in, screened
from indexer.rows import Row, Tally
from indexer.updates.inventory import Inventory
from indexer.workspace import Workspace


def message_changes(
    workspace: Workspace, inventory: Inventory, source: Source, rare: dict[str, list[str]], tally: Tally
) -> Iterator[Change]:
    """`rare` has the authors and channels of what too few have said in earlier updates. It gains this one's."""
    manifest = inventory.manifest
    if not manifest.has_messages:
        raise ForetypeError(
            "The collection has no messages to add to. Start it with `foretype index messages`."
        )
    is_open = not manifest.needs_token

    def publishable(all_said: Iterator[Said]) -> Iterator[Row]:
        for said in all_said:
            if not (said.scope or any(inventory.with_id(said.name, said.text))):
                facets = sorted({*said.facets, *rare.pop(key := scope_tag(said.name), ())})
                said = said._replace(
                    facets=facets, weight=said.weight * _authors(facets) / _authors(said.facets)
                )
                if not may_publish(said, manifest.min_users, is_open):
                    rare[key] = facets
                    continue
            yield row_of(said)

    for sample, said in said_in(workspace, [source], CollectionSettings(), tally, min_authors=1):
        screen = Screen(manifest.options, sample, manifest.vouched)
        rows = screened(chain(name_rows(workspace), publishable(said)), screen, tally, is_open=is_open)
        for row in rows:
            _guard_scopes(inventory, source, row, tally)
            if merged := _merged(inventory, row):
                yield inventory.change_of([merged], map(scope_tag, scopes_in(row.scope) if row.scope else ()))


def _guard_scopes(inventory: Inventory, source: Source, row: Row, tally: Tally) -> None:
    lacks_scopes = not inventory.manifest.public.entries or not all(tally.scope_columns.values())
    if not row.scope and inventory.has_private_entries and lacks_scopes and source.columns.get("scope") != "":
        raise ForetypeError(
            "The collection has private messages, and these have no scope. Give them a scope column or --scope. "
            "If they are open to all, add --column scope= with no name."
        )


def _merged(inventory: Inventory, row: Row) -> Row | None:
    """The row with what its entry has already. None if that leaves the entry as it is."""
    if not (entry := next(inventory.with_id(row.id, "" if row.row_id else row.text), None)):
        return row
    # An entry with very many authors does not list them. It is popular enough to wait for the next build.
    if (
        not entry.facets
        or not (new := set(row.facets).difference(entry.facets))
        or row.facets[0] not in entry.facets
    ):
        return None
    gain = float(row.count_) * (_authors(new) / _authors(row.facets) if any(map(_is_author, new)) else 0)
    return row._replace(
        text=entry.text, count_=exp(entry.popularity) + gain, facets=(*entry.facets, *sorted(new))
    )


def _is_author(facet: str) -> bool:
    return facet.startswith(f"{AUTHOR}:")


def _authors(facets: Iterable[str]) -> int:
    return max(sum(map(_is_author, facets)), 1)
