"""What one file defines and uses, according to a real parser."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from pathlib import PurePosixPath
from pkgutil import resolve_name
from typing import Any, NamedTuple

from tree_sitter import Language, Node, Parser, Query, QueryCursor

MAX_NAME_CHARS = 200
MAX_OWNERS = 8
MAX_DEPTH = 60  # of the syntax tree. Nothing worth suggesting lies deeper, and queries slow down there.

_LANGUAGES: dict[str, dict[str, Any]] = tomllib.loads(
    (files(__package__) / "languages.toml").read_text("utf-8")
)
_BY_SUFFIX = {suffix: name for name, language in _LANGUAGES.items() for suffix in language["suffixes"]}
# When two patterns match one name, the earlier kind wins.
_KINDS = (
    "function",
    "class",
    "type",
    "constant",
    "attribute",
    "field",
    "variable",
    "impl",
    "container",
    "body",
)
_WITHOUT_MEMBERS = ("constant", "attribute", "field", "variable")
_SEPARATOR = re.compile(r"::|[.\\]")
_ARGUMENTS = re.compile(r"<.*?>+|\s")  # of a template


class Definition(NamedTuple):
    """A name that a file defines."""

    name: str
    owners: tuple[str, ...]  # the classes and namespaces around it, outermost first
    kind: str
    line: int


class Parsed(NamedTuple):
    """What a file defines, and the names that it mentions."""

    definitions: list[Definition]
    uses: set[str]
    language: str = ""
    separator: str = "."
    package: tuple[str, ...] = ()


class _Match(NamedTuple):
    start: int
    end: int
    kind: str
    names: list[str]  # its own is the last
    line: int
    name_start: int


def language_of(path: str) -> str:
    """Empty unless it has a parser."""
    grammar = _BY_SUFFIX.get(PurePosixPath(path).suffix.lower(), "")
    return grammar and _LANGUAGES[grammar].get("language", grammar)


def parse(path: str, content: bytes) -> Parsed:
    """The parser recovers from syntax errors, so a broken file gives whatever it can."""
    if not (grammar := _BY_SUFFIX.get(PurePosixPath(path).suffix.lower())):
        return Parsed([], set())
    about, (parser, query) = _LANGUAGES[grammar], _tools(grammar)
    if "hide" in about:
        content = re.sub(about["hide"].encode(), rb"\1 ", content)
    cursor = QueryCursor(query)
    cursor.set_max_start_depth(MAX_DEPTH)
    matches: dict[int, _Match] = {}  # by where their names start
    uses: dict[int, str] = {}
    package: list[str] = []
    for _, captured in cursor.matches(parser.parse(content).root_node):
        if found := captured.get("use"):
            uses[found[0].start_byte] = _text(found[0])
        elif found := captured.get("package"):
            package = package or _names(found[0])
        else:
            match = _match({name: nodes[0] for name, nodes in captured.items()})
            matches[match.name_start] = min(
                match, matches.get(match.name_start, match), key=lambda one: _KINDS.index(one.kind)
            )
    used = {text for start, text in uses.items() if start not in matches}
    return Parsed(
        _definitions(matches.values()), used, language_of(path), about.get("separator", "."), tuple(package)
    )


def _match(nodes: dict[str, Node]) -> _Match:
    kind = next(kind for kind in _KINDS if kind in nodes)
    whole, name = nodes[kind], nodes.get("name", nodes[kind])
    if kind == "body":
        return _Match(whole.start_byte, whole.end_byte, kind, [], 0, -1 - whole.start_byte)
    names = [*(_names(nodes["owner"]) if "owner" in nodes else ()), *_names(name)]
    return _Match(whole.start_byte, whole.end_byte, kind, names, name.start_point[0] + 1, name.start_byte)


def _definitions(matches: Iterable[_Match]) -> list[Definition]:
    definitions: dict[object, Definition] = {}
    around: list[_Match] = []
    for one in sorted(matches, key=lambda one: (one.start, -one.end, _KINDS.index(one.kind))):
        while around and around[-1].end <= one.start:
            around.pop()
        # An attribute is assigned within a method, and belongs to the class.
        outer = (
            around[:-1] if one.kind == "attribute" and around and around[-1].kind == "function" else around
        )
        if outer and outer[-1].kind in ("function", "body"):
            continue
        # In `typedef struct a {...} b`, the owner is `a`. Only a struct with no name of its own goes by `b`.
        owners = [
            other
            for other in outer
            if other.name_start < one.name_start or (other is outer[-1] and one.kind == "field")
        ]
        if definition := _definition(one, owners):
            # A variable is defined by the first of its assignments.
            definitions.setdefault(
                definition[:2] if one.kind in _WITHOUT_MEMBERS else one.name_start, definition
            )
        if one.kind not in _WITHOUT_MEMBERS:
            around.append(one)
    return list(definitions.values())


def _definition(match: _Match, outer: list[_Match]) -> Definition | None:
    if match.kind not in _KINDS[:7] or not match.names:
        return None
    *owners, name = [*(name for other in outer for name in other.names), *match.names]
    is_member = len(match.names) > 1 or bool(outer and outer[-1].kind != "container")
    if not (any(map(str.isalpha, name)) and name.isprintable() and len(name) <= MAX_NAME_CHARS):
        return None
    if match.kind in ("attribute", "field") and not is_member:
        return None
    as_member = {"function": "method", "variable": "field", "attribute": "field"}
    kind = as_member.get(match.kind, match.kind) if is_member else match.kind
    return Definition(name, tuple(owners[-MAX_OWNERS:]), kind, match.line)


def _names(node: Node) -> list[str]:
    """`ns::Box<T>::get` has three."""
    text = _ARGUMENTS.sub("", _text(node)[: MAX_NAME_CHARS * MAX_OWNERS])
    return [name for part in _SEPARATOR.split(text) if (name := part.lstrip(":$"))]


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


@cache
def _tools(name: str) -> tuple[Parser, Query]:
    language = Language(resolve_name(_LANGUAGES[name]["grammar"])())
    return Parser(language), Query(language, _query(name))


def _query(name: str) -> str:
    base = _LANGUAGES[name].get("extends")
    return (_query(base) if base else "") + str(_LANGUAGES[name]["query"])
