"""How much each definition and file weighs: by how many files use it.

Imports are not resolved. A file that mentions a name surely uses it if it also mentions its class or
module. Otherwise the definitions of that name share a little of the credit.
"""

from collections import defaultdict
from pathlib import PurePosixPath
from typing import NamedTuple

from indexer.code.repositories import Repository
from indexer.code.symbols import Definition, Parsed

_KIND_WEIGHTS = {
    "class": 1.0, "type": 1.0, "function": 1.0, "constant": 0.5, "variable": 0.5,
    "method": 0.4, "field": 0.1,
}  # fmt: skip
_UNSURE = 0.05  # Any higher, and a method named `get` or a function named like a built-in leads every list.
_UNDERSCORED = 0.2
_SPECIAL = 0.02  # for constructors and the like, which every class has
_NAMED_BY_MODULE = ("python", "rust", "go")  # where a file that uses a name also names its module


class ParsedFile(NamedTuple):
    """What is kept of a file until all are read."""

    repository: Repository
    path: str
    standing: float
    digest: str
    parsed: Parsed


class Corpus:
    """The files of one scope. `paths` has every file's repository and path, even of those that are not added."""

    def __init__(self) -> None:
        self.files: list[ParsedFile] = []
        self.paths: set[tuple[str, str]] = set()
        self._users: dict[str, set[int]] = defaultdict(set)  # a name -> the files that mention it
        self._mentions: dict[str, float] = defaultdict(float)
        self._definitions: dict[str, float] = defaultdict(float)

    def add(self, file: ParsedFile) -> None:
        for name in file.parsed.uses:
            self._users[name].add(len(self.files))
            self._mentions[name] += file.standing
        for definition in file.parsed.definitions:
            self._definitions[definition.name] += file.standing
        self.paths.add((file.repository.name, file.path))
        self.files.append(file._replace(parsed=file.parsed._replace(uses=set())))

    def weight(self, file: ParsedFile, definition: Definition, module: tuple[str, ...]) -> float:
        name, owners, kind, _ = definition
        weight = (1 + self._usage(file, definition, module[-2:])) * file.standing * _KIND_WEIGHTS[kind]
        if kind == "method" and (
            name.startswith(("__", "~")) or name in ("constructor", "initialize", *owners)
        ):
            return weight * _SPECIAL
        return weight * (_UNDERSCORED if name.startswith("_") else 1)

    def module(self, file: ParsedFile) -> tuple[str, ...]:
        """What people put before a top-level name, in the languages where they do."""
        path, language, repository = PurePosixPath(file.path), file.parsed.language, file.repository.name
        if language not in ("python", "rust") or (language == "rust" and path.stem in ("lib", "main")):
            return file.parsed.package
        names = [] if path.stem in ("__init__", "mod") else [path.stem]
        for folder in path.parents:
            if names and (repository, str(folder / "__init__.py")) not in self.paths:
                break
            names.insert(0, folder.name or repository)
        return tuple(name.replace(".", "_") for name in names)

    def _usage(self, file: ParsedFile, definition: Definition, module: tuple[str, ...]) -> float:
        name, is_member = definition.name, definition.kind in ("method", "field")
        share = self._mentions.get(name, 0) * file.standing / self._definitions[name]
        context = (
            definition.owners[-1:]
            if is_member
            else module
            if file.parsed.language in _NAMED_BY_MODULE
            else ()
        )
        if not context:
            return share
        sure = self._together(name, context)
        if is_member:  # It never outweighs its class, however common its name is.
            return min(sure + _UNSURE * share, self._mentions.get(context[0], 0))
        return sure + _UNSURE * share

    def _together(self, name: str, context: tuple[str, ...]) -> float:
        users, others = self._users.get(name, set()), set(context) - {name} or {name}
        both = set().union(*(users & self._users.get(other, set()) for other in others))
        return sum(self.files[number].standing for number in sorted(both))
