"""Hashes of texts that were withdrawn. They outlive the rows, and give none of their words away."""

import hashlib
from collections.abc import Iterable, Iterator

from core.text.folding import fold
from core.text.variants import squashed

ANY_SCOPE = "*"
MARK_SQL = "sha256({scope} || chr(10) || {name})[:16]"  # the same in hexadecimal, for a whole log at once


def marked_form(text: str) -> str:
    """Texts that differ only in accents, spaces or punctuation have one mark."""
    return squashed(fold(text))


def marks_in(scopes: Iterable[str], text: str) -> Iterator[int]:
    """The text's mark in each of those scopes. The public is the scope ""."""
    name = marked_form(text)
    for scope in scopes:
        yield int.from_bytes(hashlib.sha256(f"{scope}\n{name}".encode()).digest()[:8])


def marks_of(withdrawn: Iterable[tuple[str, str]]) -> set[int]:
    """From pairs of a scope and a text."""
    return {mark for scope, text in withdrawn for mark in marks_in((scope, ANY_SCOPE), text)}
