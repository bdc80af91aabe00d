"""Definitions, files and repositories as rows. A file's rows share an id, by which an update replaces them."""

import zlib
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, starmap
from pathlib import Path
from urllib.parse import quote

import msgspec

from core.errors import ForetypeError
from core.index.entries import file_id
from core.index.names import facet_value, scope_tag
from core.rows.cells import MAX_TEXT_CHARS
from core.rows.row import Row
from core.rows.schema import KnownRepository
from core.sources import Source
from core.text.folding import clean
from indexer.code.repositories import (
    Repository,
    SourceFile,
    folder_tag,
    folders_of,
    given_name,
    note_languages_without_symbols,
    possible_names,
    source_files,
)
from indexer.code.weights import Corpus, ParsedFile
from indexer.tally import Tally

CODE_FACETS = {"kind": "kind", "repo": "repo", "lang": "lang"}
DIGEST = "DIGEST:"  # a reserved facet, by which an update tells that a file is as it was
FOLDER = "FOLDER:"  # another, by which it tells that a folder is the one that a repository was read from

_FILE_SHARE = 0.2  # of the weight of a file's heaviest definition


def read_code(sources: list[Source], known: dict[str, KnownRepository], tally: Tally) -> Iterator[Row]:
    """`known` gains each repository that is read."""
    # A folder that is named itself keeps its own scope, even inside another that is named.
    roots = {folder for source in sources for folder in folders_of(source)}
    languages, with_symbols, names = Counter[str](), set[str](), dict[Path, str]()

    def repository_in(source: Source, folder: Path) -> Repository:
        taken = set(names.values())
        given = given_name(source, folder)
        if given in taken and names.get(folder) != given:
            raise ForetypeError(
                f"Two folders are both the repository {given}. Give one of them another name."
            )
        name = names.setdefault(
            folder, given or next((one for one in possible_names(folder) if one not in taken), str(folder))
        )
        inner = sorted(
            str(root.relative_to(folder)) for root in roots - {folder} if root.is_relative_to(folder)
        )
        scopes, template = sorted(map(scope_tag, source.scope)), source.url_template
        known[name] = KnownRepository(
            scopes=scopes, url_template=template, folder=folder_tag(folder), left_out=inner
        )
        return Repository.of(folder, name, template, scopes)

    # Each scope is weighed alone, so that private code never moves a public symbol.
    for scope in sorted({source.scope_cell for source in sources}):
        corpus = Corpus()
        for source in (source for source in sources if source.scope_cell == scope):
            for file in source_files(source, roots, partial(repository_in, source), tally):
                if (file.repository.name, file.file.path) not in corpus.paths:
                    corpus.add(parsed(file))
        languages.update(one.parsed.language for one in corpus.files)
        with_symbols.update(one.parsed.language for one in corpus.files if one.parsed.definitions)
        repositories = starmap(repository_row, Counter(one.repository for one in corpus.files).items())
        rows = chain(repositories, *(file_rows(corpus, one) for one in corpus.files))
        yield from (row._replace(scope=scope) for row in rows) if scope else rows
    note_languages_without_symbols(languages, with_symbols, tally)


def parsed(file: SourceFile) -> ParsedFile:
    return ParsedFile(file.repository, file.file.path, file.file.standing, file.digest, file.parsed())


def file_rows(corpus: Corpus, file: ParsedFile) -> Iterator[Row]:
    if not 0 < len(shown := clean(file.path)) <= MAX_TEXT_CHARS:
        return
    language, module = file.parsed.language, corpus.module(file)
    facets = (facet_value("lang", language),) if language else ()
    seen: Counter[str] = Counter()
    heaviest = file.standing
    for definition in file.parsed.definitions:
        qualified = file.parsed.separator.join([*module, *definition.owners, definition.name])
        seen[qualified] += 1  # Overloads share it.
        weight, kind, line = corpus.weight(file, definition, module), definition.kind, definition.line
        heaviest = max(heaviest, weight)
        yield _row(
            file.repository,
            file.path,
            definition.name,
            weight,
            kind,
            line,
            qualified,
            facets,
            seen[qualified],
        )
    yield _row(
        file.repository,
        file.path,
        shown,
        heaviest * _FILE_SHARE,
        "file",
        1,
        "",
        (*facets, DIGEST + file.digest),
    )


def repository_row(repository: Repository, files: int) -> Row:
    return _row(repository, "", repository.name, files, "repository", 1, "", (FOLDER + repository.folder,))


def _row(
    repository: Repository,
    path: str,
    text: str,
    weight: float,
    kind: str,
    line: int,
    qualified: str,
    facets: tuple[str, ...],
    number: int = 0,
) -> Row:
    data: dict[str, object] = {"kind": kind, "repository": repository.name, "path": path, "line": line}
    if repository.url_template and path:
        places = {
            "repository": quote(repository.name),
            "path": quote(path),
            "line": line,
            "commit": repository.commit,
        }
        data["url"] = repository.url_template.format_map(places)
    row_id = file_id(repository.name, path)
    return Row(
        text,
        round(weight, 6),
        msgspec.json.encode(data).decode(),
        variant=f"{qualified}\t{zlib.crc32(row_id.encode()):x}.{number}",
        facets=(facet_value("kind", kind), facet_value("repo", repository.name), *facets),
        row_id=row_id,
    )
