"""A suggestion in a reply."""

from typing import Any

from msgspec import Raw, Struct

from core.text.words import Span


class Shown(Struct, omit_defaults=True, gc=False):
    """What a client sees: never a count or a score, unless an operator asks to have it explained."""

    text: str
    match: str
    highlights: list[Span]
    entry: str | None = None
    data: Raw | dict[str, Any] | None = None
    explain: dict[str, Any] | None = None
