"""What a programmer types, taken apart."""

import re
from typing import NamedTuple

from core.index.entry_set import EntrySet
from core.index.names import facet_value
from core.index.segment import Segment
from core.index.symbols import NAME, PATH, PLACES, bare
from core.text.folding import clean, fold

_QUALIFIER = re.compile(r"(?<!\S)(repo|lang|language|file|path|kind|sym|symbol):(?!:)(\S*)", re.IGNORECASE)
_SAME_QUALIFIER = {"language": "lang", "symbol": "sym"}
_LANGUAGES = {
    "c#": "csharp", "cs": "csharp", "c++": "cpp", "golang": "go", "js": "javascript", "jsx": "javascript",
    "kt": "kotlin", "py": "python", "rb": "ruby", "rs": "rust", "ts": "typescript", "tsx": "typescript",
}  # fmt: skip
_KEYWORDS = re.compile(
    r"(?:(?:async|class|const|def|enum|export|final|fn|fun|func|function|impl|interface|let|module|namespace|new"
    r"|private|protected|pub|public|static|struct|trait|type|val|var|void) )+(?=\S)"
)
_RECEIVER = re.compile(r"^\((?:\w+ )?[*&]?([\w.]+)(?:\[.*?\])?\)[ .]?")  # Go's `(s *Server) Serve`
_TAIL = re.compile(
    r"(?<=.)(?:\s*[(<\[].*|(?:[:#]L?\d+(?:-L?\d+)?)+:?|(?<!:):)$"
)  # arguments, or a line's number
_SEPARATOR = re.compile(r"::|->|[.#/\\]")
_SELF = ("", "crate", "self", "super", "this")
MAX_SURROUNDINGS = 16


class Qualifier(NamedTuple):
    """Such as `repo:flask`."""

    name: str
    value: str

    def holders(self, segment: Segment, *, as_start: bool = False) -> EntrySet:
        """A value that is only the start of some is read as that."""
        if self.name == "sym":
            return segment.having_start(NAME) - _of_kind(segment, PLACES[0]) - _of_kind(segment, PLACES[1])
        if self.name in ("file", "path"):
            start = fold(self.value.replace("\\", "/")).removeprefix("./").lstrip("*/^").rstrip("*$")
            return segment.having_start(PATH + start)
        value = (
            self.value if as_start or self.name != "lang" else _LANGUAGES.get(self.value.lower(), self.value)
        )
        key = facet_value(self.name, value)
        return segment.having_start(key) if as_start else segment.having(key) or segment.having_start(key)


class Target(NamedTuple):
    """One way to parse the rest: a name, after some of what surrounds it."""

    name: str  # as it was typed
    surroundings: tuple[str, ...] = ()  # bare
    is_path: bool = False
    only_files: bool = False


class CodeQuery(NamedTuple):
    """A typed text, taken apart."""

    qualifiers: list[Qualifier]
    targets: list[Target]
    unfinished: Qualifier | None  # the one that the text ends in
    head: str  # all that comes before that one's value
    before: str  # the qualifiers before the name, as they were typed
    after: str

    @classmethod
    def of(cls, text: str) -> "CodeQuery":
        found = list(_QUALIFIER.finditer(text))
        qualifiers = [Qualifier(_SAME_QUALIFIER.get(name := one[1].lower(), name), one[2]) for one in found]
        rest = clean(_QUALIFIER.sub(lambda one: one[2] if one[1].lower().startswith("sym") else "", text))
        texts = [rest]
        if keywords := _KEYWORDS.match(rest):  # In `class loader`, it may be a part of the name.
            texts = [rest[keywords.end() :], *([rest] if rest.replace(" ", "").isalnum() else [])]
        targets = [target for one in texts for target in _targets(one)]
        if not rest and any(one.name in ("file", "path") for one in qualifiers):
            targets = [Target("", only_files=True)]
        first = len(text) - len(_QUALIFIER.sub(lambda one: " " * len(one[0]), text).lstrip())
        typed = [one for one in found if not one[1].lower().startswith("sym")]
        before = "".join(f"{one[0].strip()} " for one in typed if one.start() < first)
        after = "".join(f" {one[0].strip()}" for one in typed if one.start() >= first)
        if found and found[-1].end() == len(text):
            return cls(
                qualifiers, targets, qualifiers[-1], text[: found[-1].start(2)].lstrip(), before, after
            )
        return cls(qualifiers, targets, None, "", before, after)

    def around(self, name: str) -> str:
        """The typed text with another name."""
        return self.before + name + self.after


def _targets(text: str) -> list[Target]:
    text = _TAIL.sub("", _RECEIVER.sub(r"\1.", re.sub(r"(?<=\.)\(\*?(\w+)\)", r"\1", text)))
    *before, name = _SEPARATOR.split(text)
    separators = _SEPARATOR.findall(text)
    targets = [Target(name, _surroundings(before), is_path=separators[-1:] in (["/"], ["\\"]))]
    if separators[-1:] == ["."]:  # The dot may be a file's.
        *folders, file = re.split(r"[/\\]", text)
        targets.append(Target(file, _surroundings(folders), is_path=True, only_files=True))
    return targets


def _surroundings(names: list[str]) -> tuple[str, ...]:
    return tuple(name for name in map(bare, names) if name not in _SELF)[-MAX_SURROUNDINGS:]


def _of_kind(segment: Segment, kind: str) -> EntrySet:
    return segment.having(facet_value("kind", kind))


def files_of(segment: Segment) -> EntrySet:
    return _of_kind(segment, "file")
