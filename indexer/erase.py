"""Removing a person from messages: their name, and what only they wrote."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack

from msgspec.structs import replace

from core.changes import Change
from core.errors import ForetypeError
from core.index.names import AUTHOR, scope_tag
from core.ledger.withdrawals import Withdrawals, author_tag, authors_of, handle_of
from core.rows.row import Row
from core.settings import Settings
from core.text.folding import identity
from engine.client import Engine
from engine.stores.authors import AuthorStore
from engine.stores.erasures import add_erasures, read_erasures
from engine.stores.journal import Journal
from engine.stores.ledgers import held_by
from engine.stores.state import State
from engine.stores.version import Version, stored_rows
from engine.stores.versions import Versions, collection_names
from indexer.fold import refold
from indexer.progress import Steps


def erase_author(
    settings: Settings, engine: Engine, user: str, steps: Steps
) -> Iterator[tuple[str, list[Version]]]:
    """`user` is an author's id or name. Yield each collection of messages, with the versions that it replaced."""
    chats = [versions for name in collection_names(engine) if _kept(versions := Versions(engine, name))]
    with ExitStack() as locks:
        for versions in chats:  # An update that is under way may still put what they wrote.
            locks.enter_context(AuthorStore(versions.state, versions.collection).lock())
        tags = {
            author_tag(user.lstrip("@")),
            *(tag for one in chats for tag in _tags_of(user, _all_rows(one))),
        }
        erasures = [Change(tag, at=engine.now(), subject="author") for tag in sorted(tags)]
        add_erasures(State(engine), [*read_erasures(engine), *erasures])
        for versions in chats:  # Nodes hide the person at once, long before the versions are rewritten.
            if latest := versions.best_informed():
                Journal(versions.state, versions.collection).append(erasures, latest.manifest.position)
    for versions in chats:
        yield versions.collection, _rewrite(settings, versions, erasures, steps)


def with_their_ids(erasures: Sequence[Change], rows: Iterable[Row]) -> list[Change]:
    """The erasures, and one for the id of each person among the rows whose handle was erased."""
    by_tag = {change.id: change for change in erasures}
    named = ((row, by_tag.get(author_tag(handle))) for row in rows if (handle := handle_of(row)))
    return [
        *erasures,
        *(replace(one, id=scope_tag(author)) for row, one in named if one for author in authors_of(row)),
    ]


def _rewrite(settings: Settings, versions: Versions, erasures: list[Change], steps: Steps) -> list[Version]:
    store = AuthorStore(versions.state, versions.collection)
    with versions.build_lock(), store.lock():
        kept, authors, tags = _kept(versions), store.read(), {change.id for change in erasures}
        rare = (
            (key, [one for one in some if scope_tag(one) not in tags]) for key, some in authors.rare.items()
        )
        authors.rare = {key: some for key, some in rare if any(one.startswith(f"{AUTHOR}:") for one in some)}
        store.write(authors)

        left_of = Withdrawals(erasures, kept[0].manifest).left_of if kept else None
        if not left_of or all(left_of(row) == [row] for row in _all_rows(versions)):
            return []
        superseded = versions.history().superseded
        for version in kept:
            version.manifest.require_current(version.index)
        for version in kept:
            if version.name not in superseded:
                refold(settings, versions, version, steps)
            versions.delete(version)  # Nodes answer from their own copy until they have the new one.
        versions.prune(
            settings.grace_seconds, keep_staged=True
        )  # It ends the changes that they all hold now.
        return kept


def _kept(versions: Versions) -> list[Version]:
    return [one for one in versions.all() if one.manifest.finished and one.manifest.has_messages]


def _all_rows(versions: Versions) -> Iterator[Row]:
    """Of every version and every put, whether or not they are served."""
    journal = Journal(versions.state, versions.collection)
    changes = journal.waiting(journal.pruned())
    for version in _kept(versions):
        yield from stored_rows(versions.engine, version)
        changes += held_by(versions.engine, version)
    yield from (row for change in changes for row in change.rows())


def _tags_of(user: str, rows: Iterable[Row]) -> set[str]:
    """Of their handle and their ids. A display name counts only if it is nobody's handle."""
    name, people = identity(user.lstrip("@")), defaultdict[str, set[str]](set)
    for row in rows:
        if (handle := identity(handle_of(row))) and (
            handle == name or f"@{name}" in map(identity, row.aliases)
        ):
            people[handle].update([author_tag(handle), *map(scope_tag, authors_of(row))])
    if name not in people and len(people) > 1:
        handles = ", ".join(f"@{handle}" for handle in sorted(people))
        raise ForetypeError(f"Several authors are called {user}: {handles}. Name one of those.")
    return people.get(name) or next(iter(people.values()), set())
