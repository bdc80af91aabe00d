"""An entry of code: a definition, a file or a repository. Its keys go among the facets' posting lists."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import combinations
from typing import Any

from msgspec import Struct

from core.text.folding import fold
from core.text.words import Word, name_parts

# The kinds of key. Names are "bare": in lower case, with no punctuation.
NAME = "N:"
INITIALS = "C:"
PART = "W:"
LETTERS = "L:"  # two letters that may follow each other in an abbreviation of the name
WITHIN = "I:"  # its repository, folders, file, module and classes
PATH = "P:"  # its path, from each folder or part of the file's name on

MAX_SKIP = 4  # how far on in a part the next letter of an abbreviation may be, as in `mgr`
PLACES = ("file", "repository")  # the kinds that are no definitions

_SEPARATOR = re.compile(r"::|[.\\]")
_PATH_START = re.compile(r"^|(?<=/)|(?=[._-][^/]*$)|(?<=[._-])(?=[^/]*$)")
_MAX_PARTS = 12
_MAX_PATH_CHARS = 200  # as many as can be typed


class Symbol(Struct, gc=False):
    """What matching needs of an entry. Its variant is its qualified name, a tab, and what makes it unique."""

    name: str  # how the entry's text ends
    kind: str
    repository: str
    path: str
    qualifiers: list[str]  # its module and classes, outermost first
    separator: str

    @classmethod
    def of(cls, text: str, variant: str, data: Mapping[str, Any]) -> "Symbol":
        if data["kind"] in PLACES:
            return cls(text.rpartition("/")[2], data["kind"], data["repository"], data["path"], [], "/")
        qualified = variant.rpartition("\t")[0] or text
        *qualifiers, name = _SEPARATOR.split(qualified)
        found = _SEPARATOR.search(qualified)
        return cls(
            name, data["kind"], data["repository"], data["path"], qualifiers, found[0] if found else "."
        )

    @property
    def surroundings(self) -> list[str]:
        """All that people may put before its name, bare and outermost first."""
        if self.kind == "repository":
            return []
        *folders, file = f"{self.repository}/{self.path}".split("/")
        inner = [] if self.kind == "file" else [file.rpartition(".")[0] or file, *self.qualifiers]
        return list(map(bare, folders + inner))

    def keys(self) -> list[str]:
        parts = [part.text for part in parts_of(self.name)]
        keys = [
            NAME + "".join(parts),
            *(PART + part for part in parts),
            *(WITHIN + one for one in self.surroundings),
        ]
        keys += (LETTERS + pair for pair in _letter_pairs(parts[:_MAX_PARTS]))
        if len(parts) > 1:
            keys.append(INITIALS + "".join([part[0] for part in parts]))
        return [*dict.fromkeys(keys), *(_path_keys(f"{self.repository}/{self.path}") if self.path else ())]


parts_of = lru_cache(20_000)(name_parts)


@lru_cache(maxsize=20_000)
def bare(name: str) -> str:
    parts: tuple[Word, ...] = parts_of(name)
    return "".join([part.text for part in parts])


def _letter_pairs(parts: list[str]) -> Iterator[str]:
    for part in parts:
        yield from (
            letter + later for at, letter in enumerate(part) for later in part[at + 1 : at + 1 + MAX_SKIP]
        )
    for part, later_part in combinations(parts, 2):
        yield from (letter + later_part[0] for letter in part)


@lru_cache(maxsize=1_000)
def _path_keys(path: str) -> list[str]:
    folded = fold(path)
    return [PATH + folded[start.start() :][:_MAX_PATH_CHARS] for start in _PATH_START.finditer(folded)]
