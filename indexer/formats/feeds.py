"""Product feeds in XML, such as Google Merchant's RSS and Atom."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

import msgspec
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from core.errors import ForetypeError

_ROWS = ("item", "entry", "product")
_DECLARATION = re.compile(r"<\?xml|<!DOCTYPE|<(?:rss|feed)\b", re.IGNORECASE).match
_OPENS = re.compile(r"<!--|<[\w:-]+(?:\s[^<>]*)?>\s*(?:<|$)").match


def is_xml(lines: Sequence[str]) -> bool:
    """A list of terms may have `<div>` as its first one, but closes no tag."""
    return bool(
        lines and (_DECLARATION(lines[0]) or (_OPENS(lines[0]) and any("</" in one for one in lines)))
    )


def as_json_lines(name: str, path: Path) -> Path:
    """A file with an object for each row, beside the given one."""
    target = path.with_suffix(".jsonl")
    try:
        with target.open("wb") as file:
            file.writelines(msgspec.json.encode(row) + b"\n" for row in _rows(path))
    except (ParseError, DefusedXmlException) as error:
        raise ForetypeError(f"{name} is not XML that can be read: {error}.") from None
    if not target.stat().st_size:
        raise ForetypeError(
            f"{name} is XML, but has no <item>, <entry> or <product>. If each line is one term, add --format lines."
        )
    return target


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    with path.open(encoding="utf-8") as file:
        while file.read(1).isspace():  # Templates leave blank lines above the declaration.
            pass
        file.seek(max(file.tell() - 1, 0))
        opened: list[Element] = []
        for event, element in iterparse(file, ("start", "end")):
            if event == "start":
                opened.append(element)
                continue
            opened.pop()
            if _name(element) in _ROWS and not any(_name(outer) in _ROWS for outer in opened):
                yield _row(element)
                for outer in opened[-1:]:
                    outer.remove(element)  # so that memory does not grow with the feed


def _row(element: Element) -> dict[str, Any]:
    """A name that repeats has a list. Where a feed has both `g:title` and `title`, Google's holds."""
    by_tag: dict[str, list[str]] = {}
    # Atom has other links too.
    for field in (one for one in element if one.get("rel", "alternate") == "alternate"):
        by_tag.setdefault(field.tag, []).append("".join(field.itertext()).strip() or field.get("href", ""))
    in_order = sorted(by_tag.items(), key=lambda pair: "google" in pair[0])
    cells = {tag.rpartition("}")[2]: values if values[1:] else values[0] for tag, values in in_order}
    return {**element.attrib, **cells}


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2].lower()
