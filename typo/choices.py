"""What a typed term may stand for, before it is known which entries hold it together with the others."""

from typing import Literal, get_args

from msgspec import Struct

from core.text.terms import Term

# From the slightest to the gravest, as suggest/kernel/rewrites.pxd numbers them.
# From `abbreviation` on, each is a guess.
Liberty = Literal["", "other column", "synonym", "form", "abbreviation", "typo", "layout", "left out"]
LIBERTIES: tuple[Liberty, ...] = get_args(Liberty)


class Choice(Struct, gc=False):
    """One way to read a typed term."""

    term: Term
    cost: float = 0.0
    liberty: Liberty = ""
    popularity: float = 0.0  # of the words that it puts in, where they were corrected
    mended: str = ""  # for a synonym: the typed words that led to it, once they are corrected
