"""Removing a person from a collection of messages: their name, and what only they wrote."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from core.errors import ForetypeError
from core.index.entries import Entry
from core.index.names import AUTHOR, facet_value, scope_tag
from core.settings import Settings
from core.text.folding import identity
from engine.stores.authors import AuthorStore
from engine.stores.version import served_entries, waiting_changes
from engine.stores.versions import Versions
from indexer.fold import refold
from indexer.progress import Steps
from indexer.rows import Row


def erase_author(settings: Settings, versions: Versions, user: str, steps: Steps) -> int:
    """`user` is an author's id or name. Return the number of versions that were rewritten."""
    store, engine = AuthorStore(versions.state, versions.collection), versions.engine
    with versions.build_lock(), store.lock():
        kept = [one for one in versions.all() if one.manifest.finished and one.manifest.has_messages]
        for version in kept:
            version.manifest.require_current(version.index)

        def entries() -> Iterator[Entry]:
            each = (served_entries(engine, one, waiting_changes(engine, one)) for one in kept)
            return (entry for entry, *_ in chain.from_iterable(each))

        name, theirs = _person(user, entries())
        is_present = any(not theirs.isdisjoint(one.facets) or _is_named(one.text, name) for one in entries())

        authors = store.read()
        authors.erased |= dict.fromkeys(map(scope_tag, theirs), versions.state.now())
        rare = ((key, [one for one in facets if one not in theirs]) for key, facets in authors.rare.items())
        authors.rare = {key: facets for key, facets in rare if any(map(_is_author, facets))}
        store.write(authors)
        if not is_present:
            return 0

        superseded = versions.history().superseded
        for version in kept:
            if version.name not in superseded:
                refold(settings, versions, version, steps, keep=partial(_without, theirs, name))
            versions.delete(version)  # Nodes answer from their own copy until they have the new one.
        versions.prune(
            settings.grace_seconds, keep_staged=True
        )  # It ends the changes that they all hold now.
        return len(kept)


def _person(user: str, entries: Iterable[Entry]) -> tuple[str, set[str]]:
    """Their handle, and their values of the author facet. A display name counts only if it is nobody's handle."""
    name, by_handle, by_alias = identity(f"@{user.lstrip('@')}"), set[str](), defaultdict[str, set[str]](set)
    for entry in entries:
        if identity(entry.text) == name:
            by_handle.update(filter(_is_author, entry.facets))
        elif name in map(identity, entry.aliases or ()):
            by_alias[identity(entry.text)].update(filter(_is_author, entry.facets))
    if by_handle or not by_alias:
        return name, {facet_value(AUTHOR, user), *by_handle}
    if len(by_alias) > 1:
        raise ForetypeError(
            f"Several authors are called {user}: {', '.join(sorted(by_alias))}. Name one of those."
        )
    return by_alias.popitem()


def _without(theirs: set[str], name: str, rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        others = tuple(facet for facet in row.facets if facet not in theirs)
        if not _is_named(row.text, name) and (others == row.facets or any(map(_is_author, others))):
            yield row._replace(facets=others)


def _is_named(text: str, name: str) -> bool:
    """A version from an earlier Foretype also has each name after `from:`."""
    return identity(text).removeprefix(f"{AUTHOR}:") == name


def _is_author(facet: str) -> bool:
    return facet.startswith(f"{AUTHOR}:")
