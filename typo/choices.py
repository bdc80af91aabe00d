"""What a typed term may stand for, before it is known which entries hold it together with the others."""

from typing import Literal

from msgspec import Struct

from core.text.terms import Term

Liberty = Literal["", "form", "typo", "abbreviation", "layout", "left out"]


class Choice(Struct, gc=False):
    """One way to read a typed term, or `width` of them together."""

    term: Term | None  # None leaves it out
    cost: float = 0.0
    liberty: Liberty = ""
    popularity: float = 0.0  # of the words that it puts in, where they were corrected
    width: int = 1
