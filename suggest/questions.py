"""What the suggester may need from the engine's completion suggester: the entries and words that the files lack."""

from typing import Literal, NamedTuple

from core.index.entries import Entry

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
    is_counted: bool = False  # whether it comes from what people wrote
