"""What one file defines and uses, according to a real parser."""

import tomllib
from functools import cache
from importlib.resources import files
from pathlib import PurePosixPath
from pkgutil import resolve_name
from typing import Any, NamedTuple

from tree_sitter import Language, Node, Parser, Query, QueryCursor

MAX_NAME_CHARS = 200
MAX_DEPTH = 60  # of the syntax tree. Nothing worth suggesting lies deeper, and queries slow down there.

_LANGUAGES: dict[str, dict[str, Any]] = tomllib.loads(
    (files(__package__) / "languages.toml").read_text("utf-8")
)
_BY_SUFFIX = {suffix: name for name, language in _LANGUAGES.items() for suffix in language["suffixes"]}
# When two patterns match one name, the earlier kind wins.
_KINDS = ("function", "class", "type", "constant", "impl", "container", "body")


class Symbol(NamedTuple):
    name: str
    owners: tuple[str, ...]  # the classes and namespaces around it, outermost first
    kind: str
    line: int


class Parsed(NamedTuple):
    symbols: list[Symbol]
    uses: set[str]
    language: str = ""
    separator: str = "."


class _Definition(NamedTuple):
    start: int
    end: int
    kind: str
    name: str
    owner: str
    line: int


def parse(path: str, content: bytes) -> Parsed:
    """The parser recovers from syntax errors, so a broken file gives whatever it can."""
    language = _BY_SUFFIX.get(PurePosixPath(path).suffix.lower())
    if not language:
        return Parsed([], set())
    parser, query = _tools(language)
    cursor = QueryCursor(query)
    cursor.set_max_start_depth(MAX_DEPTH)
    definitions: list[_Definition] = []
    named: set[int] = set()
    uses: dict[int, str] = {}
    for _, captured in cursor.matches(parser.parse(content).root_node):
        nodes = {name: found[0] for name, found in captured.items()}
        if use := nodes.get("use"):
            uses[use.start_byte] = _text(use)
            continue
        kind = next(kind for kind in _KINDS if kind in nodes)
        whole, name = nodes[kind], nodes.get("name", nodes[kind])
        named.add(name.start_byte)
        text = "" if kind == "body" else _text(name)
        owner = _text(nodes["owner"]) if "owner" in nodes else ""
        definitions.append(
            _Definition(whole.start_byte, whole.end_byte, kind, text, owner, name.start_point[0] + 1)
        )
    used = {text for start, text in uses.items() if start not in named}
    return Parsed(_symbols(definitions), used, language, _LANGUAGES[language].get("separator", "."))


def _symbols(definitions: list[_Definition]) -> list[Symbol]:
    symbols: list[Symbol] = []
    around: list[_Definition] = []
    for one in sorted(definitions, key=lambda one: (one.start, -one.end, _KINDS.index(one.kind))):
        while around and around[-1].end <= one.start:
            around.pop()
        if around and around[-1].kind in ("function", "body", "constant"):
            continue
        # In `typedef struct a {...} b`, `a` is not a member of `b`.
        outer = [other for other in around if not (other.kind == one.kind == "type")]
        if one.kind in _KINDS[:4] and 1 < len(one.name) <= MAX_NAME_CHARS:
            in_class = one.owner or (outer and outer[-1].kind != "container")
            kind = "method" if one.kind == "function" and in_class else one.kind
            owners = tuple(filter(None, [*(other.name for other in outer), one.owner]))
            symbols.append(Symbol(one.name, owners[-3:], kind, one.line))
        around.append(one)
    return symbols


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


@cache
def _tools(name: str) -> tuple[Parser, Query]:
    language = Language(resolve_name(_LANGUAGES[name]["grammar"])())
    return Parser(language), Query(language, _query(name))


def _query(name: str) -> str:
    base = _LANGUAGES[name].get("extends")
    return (_query(base) if base else "") + str(_LANGUAGES[name]["query"])
