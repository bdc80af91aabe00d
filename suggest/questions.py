"""What the suggester may need from the engine's completion suggester: the entries and words that the files lack."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from rapidfuzz.distance import OSA

from core.index.entries import Entry
from core.index.keys import text_key
from core.text.words import words_of
from suggest.profile import PROFILE
from typo.costs import slip_cost, word_budget

Field = Literal["prefix", "inner"]
FIELDS: tuple[Field, ...] = ("prefix", "inner")
FUZZY_SIZE = 20


class Question(NamedTuple):
    """A request for the best entries with a key that starts so, or nearly so."""

    field: Field
    key: str
    size: int
    edits: int = 0
    fixed: int = 0  # how many leading characters no edit may touch
    scopes: tuple[str, ...] = ()  # to ask the private rows of these scopes, and not the public ones


class Option(NamedTuple):
    """One entry in the engine's answer."""

    entry: Entry
    key: str  # the key that matched


def fuzzy_questions(folded: str, sound: int, scopes: tuple[str, ...]) -> Iterator[Question]:
    """The first `sound` characters are taken to be right."""
    edits = 1 if len(folded) - sound < 6 else 2
    # Two edits that may touch the very first letter take the engine ten times as long.
    fixed = len(text_key("", "")) + max(sound, edits - 1, len(folded) - PROFILE.fuzzy_chars)
    return (Question(field, text_key("", folded), FUZZY_SIZE, edits, fixed, scopes) for field in FIELDS)


def likeliest_start(folded: str, key: str) -> tuple[str, float] | None:
    """The start of a fuzzy match's key that the typed text may have been meant as, and the cost of that slip."""
    text = key.partition("|")[2]
    starts = (text[:length] for length in range(max(len(folded) - 2, 1), len(folded) + 3))
    for cost, start in sorted(
        (slip_cost(folded, one), one) for one in starts if OSA.distance(folded, one) <= 2
    ):
        if 0 < cost <= word_budget(len(folded), is_lone=True) and _numbers(start) == _numbers(folded):
            return start, cost + PROFILE.spelling.unfinished
    return None


def _numbers(folded: str) -> list[str]:
    return [word for word in words_of(folded) if any(map(str.isdigit, word))]
