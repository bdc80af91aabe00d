"""Symbols, files and repositories as rows, weighted by how many files use them.

Imports are not resolved. A file that mentions a name surely uses it if it also mentions its class or
module. Otherwise the definitions of that name share a little of the credit.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import msgspec

from core.errors import ForetypeError
from core.index.names import facet_value
from core.rows.cells import MAX_TEXT_CHARS
from core.sources import Source
from core.text.folding import clean
from indexer.code.files import files_in
from indexer.code.symbols import Parsed, Symbol, parse
from indexer.formats import inputs
from indexer.rows import Row, Tally

CODE_FACETS = {"kind": "kind", "repo": "repo"}

_KIND_WEIGHTS = {"class": 1.0, "type": 1.0, "function": 1.0, "constant": 0.5, "method": 0.4, "file": 0.5}
_UNSURE = 0.05  # Any higher, and a method named `get` or a function named like a built-in leads every list.
_UNDERSCORED = 0.2
_QUALIFIED = 0.7


class _File(NamedTuple):
    repository: str
    path: str
    standing: float
    parsed: Parsed


class _Item(NamedTuple):
    weight: float
    kind: str
    path: str
    line: int
    aliases: tuple[str, ...] = ()


class _Corpus:
    def __init__(self) -> None:
        self.files: list[_File] = []
        self._users: dict[str, set[int]] = defaultdict(set)  # a name -> the files that mention it
        self._mentions: dict[str, float] = defaultdict(float)
        self._definitions: dict[str, float] = defaultdict(float)
        self._paths: set[tuple[str, str]] = set()

    def add(self, file: _File) -> None:
        for name in file.parsed.uses:
            self._users[name].add(len(self.files))
            self._mentions[name] += file.standing
        for symbol in file.parsed.symbols:
            self._definitions[symbol.name] += file.standing
        self._paths.add((file.repository, file.path))
        self.files.append(file._replace(parsed=file.parsed._replace(uses=set())))

    def items(self, file: _File) -> Iterator[tuple[str, _Item]]:
        module, join = self._module(file), file.parsed.separator.join
        imports = self._mentions.get(module[-1] if module else PurePosixPath(file.path).stem, 0)
        if len(module) > 1:
            imports = self._together(module[-1], module[-2:-1])
        yield file.path, _Item((1 + imports) * file.standing * _KIND_WEIGHTS["file"], "file", file.path, 1)
        for symbol in file.parsed.symbols:
            name, owners, kind, line = symbol
            weight = (1 + self._usage(file, symbol, module)) * file.standing * _KIND_WEIGHTS[kind]
            item = _Item(weight * (_UNDERSCORED if name.startswith("_") else 1), kind, file.path, line)
            special = name.startswith("__") or name == "constructor" or file.standing < 1
            if not (special and kind == "method"):
                yield name, item
            if owners or module:
                # Packages re-export their modules' names: `asyncio.tasks.gather` is `asyncio.gather`.
                short = (join([module[0], name]),) if len(module) > 1 and not owners else ()
                qualified = item._replace(weight=item.weight * _QUALIFIED, aliases=short)
                yield join([*(owners or module), name]), qualified

    def _usage(self, file: _File, symbol: Symbol, module: tuple[str, ...]) -> float:
        share = self._mentions.get(symbol.name, 0) * file.standing / self._definitions[symbol.name]
        context = symbol.owners[-1:] if symbol.kind == "method" else module
        if not context:
            return share
        sure = self._together(symbol.name, context)
        if symbol.kind == "method":  # It never outweighs its class, however common its name is.
            return min(sure + _UNSURE * share, self._mentions.get(context[0], 0))
        return sure + _UNSURE * share

    def _together(self, name: str, context: tuple[str, ...]) -> float:
        users, others = self._users.get(name, set()), set(context) - {name} or {name}
        both = set().union(*(users & self._users.get(other, set()) for other in others))
        return sum(self.files[number].standing for number in sorted(both))

    def _module(self, file: _File) -> tuple[str, ...]:
        """What people put before a top-level name, in the languages where they do."""
        path, language = PurePosixPath(file.path), file.parsed.language
        if language not in ("python", "rust", "go") or (language == "rust" and path.stem in ("lib", "main")):
            return ()
        if language == "go" or path.stem in ("__init__", "mod"):
            return (path.parent.name or file.repository,)
        if path.parent.name and (file.repository, f"{path.parent}/__init__.py") in self._paths:
            return path.parent.name, path.stem
        return (path.stem,)


def read_code(sources: list[Source], tally: Tally) -> Iterator[Row]:
    # A folder that is named itself keeps its own scope, even inside another that is named.
    roots = set(_folders([path for source in sources for path in source.paths]))
    # Each scope is weighed alone, so that private code never moves a public symbol.
    for scope in dict.fromkeys(source.scope_cell for source in sources):
        corpus, names = _Corpus(), dict[Path, str]()
        for root in _folders(
            [path for source in sources if source.scope_cell == scope for path in source.paths]
        ):
            for file in files_in(root, roots, tally):
                name = _name(file.repository, names)
                corpus.add(_File(name, file.path, file.standing, parse(file.path, file.content)))
        items: dict[tuple[str, str], list[_Item]] = defaultdict(list)
        for one in corpus.files:
            for text, item in corpus.items(one):
                items[one.repository, text].append(item)
        for repository, files in Counter(one.repository for one in corpus.files).items():
            items[repository, repository].append(_Item(files, "repository", "", 1))
        for (repository, text), alike in items.items():
            yield from _rows(repository, text, alike, scope)


def _folders(paths: list[str]) -> list[Path]:
    found = [match.resolve() for path in paths for match in inputs.matches(path)]
    if not any(folder.is_dir() for folder in found):
        raise ForetypeError(
            f"{paths[0]} is not a folder. `foretype index code` takes folders of source code."
        )
    return [folder for folder in dict.fromkeys(found) if folder.is_dir()]


def _name(repository: Path, names: dict[Path, str]) -> str:
    """A repository goes by its folder's name, with its parent's in front if that is taken."""
    if repository not in names:
        taken = repository.name in names.values()
        names[repository] = clean("/".join(repository.parts[-2:]) if taken else repository.name) or "root"
    return names[repository]


def _rows(repository: str, text: str, items: list[_Item], scope: str) -> Iterator[Row]:
    """For each kind, the text leads to its heaviest definition."""
    best: dict[str, _Item] = {}
    for item in sorted(items, key=lambda item: (-item.weight, item.path, item.line)):
        best.setdefault(item.kind, item)
    for weight, kind, path, line, aliases in best.values():
        data = msgspec.json.encode(
            {"kind": kind, "repository": repository, "path": path, "line": line}
        ).decode()
        variant = f"/{zlib.crc32(f'{repository} {text}'.encode()):x}/{kind}"
        if 0 < len(shown := clean(text)) <= MAX_TEXT_CHARS:
            facets = (facet_value("kind", kind), facet_value("repo", repository))
            yield Row(shown, round(weight, 6), data, aliases, scope=scope, variant=variant, facets=facets)
