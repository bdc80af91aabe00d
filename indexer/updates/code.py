"""The changes that bring one repository up to date, or remove it. Only the files that differ are parsed."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from core.changes import Change
from core.errors import ForetypeError
from core.index.entries import Entry, file_id
from core.index.names import facet_value, scope_tag
from core.rows.row import Row
from core.rows.schema import KnownRepository
from core.sources import Source
from indexer.code.repositories import (
    Repository,
    folder_tag,
    folders_of,
    given_name,
    possible_names,
    source_files,
)
from indexer.code.rows import DIGEST, FOLDER, file_rows, parsed, repository_row
from indexer.code.weights import Corpus
from indexer.tally import Tally
from indexer.updates.inventory import Inventory


def code_changes(inventory: Inventory, source: Source, tally: Tally) -> Iterator[Change]:
    if not inventory.manifest.has_code:
        raise ForetypeError("The collection has no code. Start it with `foretype index code`.")
    known, corpus, files = inventory.manifest.row_schema.repositories, Corpus(), Counter[Repository]()
    roots = folders_of(source)
    inner = {
        root / one
        for root in roots
        for one in known.get(_name(inventory, source, root), KnownRepository()).left_out
    }
    for file in source_files(source, {*roots, *inner}, partial(_repository, inventory, source), tally):
        files[file.repository] += 1
        corpus.paths.add((file.repository.name, file.file.path))
        if not any(inventory.with_facets(DIGEST + file.digest)):
            corpus.add(parsed(file))
    if not files:
        raise ForetypeError(
            f"{source.paths[0]} holds no file. To remove a repository, use `foretype delete --repo`."
        )

    for repository, number in files.items():
        changed = [one for one in corpus.files if one.repository == repository]
        paths = _paths(inventory, repository.name)
        weights = _weights(inventory, repository.name, {one.path for one in changed})
        for one in changed:
            if rows := [_weighed(row, weights) for row in file_rows(corpus, one)]:
                yield inventory.change_of(rows, repository.scopes)
        yield from (
            Change(file_id(repository.name, path))
            for path in paths
            if (repository.name, path) not in corpus.paths
        )
        if not paths:
            yield inventory.change_of([repository_row(repository, number)], repository.scopes)


def removal(inventory: Inventory, repository: str) -> list[Change]:
    if not (entry := next(_of_kind(inventory, repository, "repository"), None)):
        raise ForetypeError(f"The collection has no repository named {repository}.")
    return [Change(entry.text, subject="repository")]


def _repository(inventory: Inventory, source: Source, folder: Path) -> Repository:
    """It keeps the scopes and the links that its build gave it."""
    name = _name(inventory, source, folder)
    known, scopes = inventory.manifest.row_schema.repositories.get(name), sorted(map(scope_tag, source.scope))
    entry = next(_of_kind(inventory, name, "repository"), None)
    if entry and not entry.row_id:
        raise ForetypeError(
            f"An earlier Foretype indexed {name}, so it must be built once before it can be updated."
        )
    if known and scopes and scopes != known.scopes:
        raise ForetypeError(f"{name} was built with other scopes. Only a build can change them.")
    is_private = any(inventory.with_facets(facet_value("repo", name), only_private=True))
    if not (known or scopes) and (is_private or (inventory.has_private_entries and not entry)):
        raise ForetypeError(
            f"The collection has private code, so {name} needs --scope. Only a build can add it for all."
        )
    template = source.url_template or (known.url_template if known else "")
    return Repository.of(folder, name, template, known.scopes if known else scopes)


def _name(inventory: Inventory, source: Source, folder: Path) -> str:
    """A folder is a known repository only if that was read from it. A fork would take on its namesake's scopes."""
    if given := given_name(source, folder):
        known = next(_of_kind(inventory, given, "repository"), None)
        return known.text if known else given
    names, tag, built = possible_names(folder), folder_tag(folder), inventory.manifest.row_schema.repositories
    served = (entry.text for entry in inventory.with_facets(FOLDER + tag))
    read_there = sorted({*served, *(name for name, one in built.items() if one.folder == tag)})
    if len(read_there) == 1 and read_there[0] in (*names, str(folder)):
        return read_there[0]
    namesakes = [one.text for one in _of_kind(inventory, names[0], "repository")] + names[:1] * (
        names[0] in built
    )
    if taken := read_there or namesakes:
        raise ForetypeError(
            f"{folder} may or may not be the collection's {taken[0]}. If it is, add --repo {taken[0]}. "
            "If it is another repository, give that a name of its own with --repo."
        )
    return names[0]


def _of_kind(inventory: Inventory, repository: str, kind: str) -> Iterator[Entry]:
    return inventory.with_facets(facet_value("repo", repository), facet_value("kind", kind))


def _paths(inventory: Inventory, repository: str) -> list[str]:
    return [entry.data["path"] for entry in _of_kind(inventory, repository, "file") if entry.data]


def _weights(inventory: Inventory, repository: str, paths: set[str]) -> dict[str, float]:
    """What the build found for the definitions of those files, by their variants."""
    rows = (row for path in paths for row in inventory.with_id(file_id(repository, path)))
    return {row.variant: float(row.count_) for row in rows}


def _weighed(row: Row, weights: dict[str, float]) -> Row:
    """An update sees only the changed files, so it knows less of a name's use than the build did."""
    return row._replace(count_=weights.get(row.variant, row.count_))
