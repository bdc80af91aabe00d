"""A Universal Ctags file, in its usual form or as JSON, for the languages that have no parser here."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from indexer.code.symbols import MAX_NAME_CHARS, Definition, Parsed

USUAL_NAMES = ("tags", ".tags", "tags.json")

_KINDS = {
    "class": "c class object",
    "type": "s g t i u struct enum typedef interface union type protocol trait record alias table view",
    "constant": "d e constant const define macro enumerator",
    "field": "field member property",
    "variable": "v variable var",
    "": "l z local parameter label package module namespace import heading section chapter subsection",
}  # Any other is taken for a function.
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()}
_NO_OWNER = (
    "kind",
    "line",
    "language",
    "signature",
    "typeref",
    "file",
    "access",
    "end",
    "roles",
    "inherits",
    "extras",
)
_LINE = re.compile(r'([^\t]+)\t([^\t]+)\t(.*?)(?:;"(?:\t(.*))?)?$')
_FIRST_LINE = re.compile(rb'!_TAG_|\{"_type"|[^\t\n]+\t[^\t\n]+\t.*;"\t')
_IDENTIFIER = re.compile(rb"[A-Za-z_]\w+")


class Tag(NamedTuple):
    """One line of the file."""

    name: str
    kind: str
    owner: str
    address: str  # a line's number, or a pattern that finds the line


def is_tags_file(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_FIRST_LINE.match(file.read(2_000)))


def read_tags(path: Path) -> dict[Path, list[Tag]]:
    """By the files that they are in, whose paths start from the folder of the tags file."""
    by_name: dict[str, list[Tag]] = defaultdict(list)
    with path.open(encoding="utf-8", errors="replace") as lines:
        for line in lines:
            for file, tag in _from_json(line) if line.startswith("{") else _from_text(line.rstrip("\n")):
                by_name[file].append(tag)
    return {(path.parent / file).resolve(): tags for file, tags in by_name.items()}


def parsed_by(tags: list[Tag], content: bytes) -> Parsed:
    text, definitions = content.decode(errors="replace"), []
    for name, given_kind, owner, address in tags:
        kind = _KIND_OF.get(given_kind, "method" if owner else "function")
        if kind and name.isprintable() and " " not in name and len(name) <= MAX_NAME_CHARS:
            *owners, last = filter(None, re.split(r"::|[.\\]", f"{owner}.{name}_"))
            definitions.append(Definition(last[:-1], tuple(owners), kind, _line_of(address, text)))
    named = {one.name for one in definitions}
    return Parsed(
        [one for one in definitions if one.name], set(map(bytes.decode, _IDENTIFIER.findall(content))) - named
    )


def _from_text(line: str) -> Iterator[tuple[str, Tag]]:
    if not line.startswith("!_") and (found := _LINE.match(line)):
        cells = (cell if ":" in cell else f"kind:{cell}" for cell in (found[4] or "").split("\t"))
        fields = dict(cell.split(":", 1) for cell in cells)
        owner = next((value for name, value in fields.items() if name not in _NO_OWNER), "")
        owner = owner.partition(":")[2] if "scope" in fields else owner
        yield found[2], Tag(found[1], fields.get("kind", ""), owner, fields.get("line", found[3]))


def _from_json(line: str) -> Iterator[tuple[str, Tag]]:
    try:
        record = msgspec.json.decode(line, type=dict)
    except (ValueError, RecursionError):
        return
    if record.get("_type") == "tag":
        name, kind, owner, file = (str(record.get(key, "")) for key in ("name", "kind", "scope", "path"))
        yield file, Tag(name, kind, owner, str(record.get("line") or record.get("pattern")))


def _line_of(address: str, text: str) -> int:
    if address.isascii() and address.isdigit() and len(address) < 10:
        return int(address)
    sought = re.sub(r"\\(.)", r"\1", address[1:-1].removeprefix("^").removesuffix("$"))
    return text.count("\n", 0, max(text.find(sought), 0)) + 1
