"""Submitted searches, clicks, and typed texts that got an empty list."""

from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter

from core.experiments import BUCKETS
from core.merchandising import RowId

MAX_BATCH = 100
MAX_EVENT_CHARS = 1_000
MAX_BODY_BYTES = 512 << 10
# To JSON, 50.0 is a whole number too.
WHOLE = BeforeValidator(
    lambda given: int(given) if isinstance(given, float) and given.is_integer() else given
)


class Event(BaseModel):
    """Other fields are ignored. In particular, a client cannot say who its user is."""

    type: Literal["search", "click", "empty"]
    query: str = Field(min_length=1, max_length=MAX_EVENT_CHARS)
    id: Annotated[str, Field(max_length=128)] | int | float | None = Field(
        None, description="One caller's events with the same id count once."
    )
    language: str | None = Field(None, max_length=64)
    region: str | None = Field(None, max_length=64)
    results: float | None = Field(None, ge=0, description="How many results the search found.")
    typed: str | None = Field(
        None, max_length=MAX_EVENT_CHARS, description="The text before a suggestion was picked."
    )
    position: Annotated[int, Field(ge=1, le=1_000), WHOLE] | None = Field(
        None, description="The picked suggestion's place in its list, from 1."
    )
    entry: RowId | None = Field(
        None, max_length=256, description="The picked suggestion's `entry`, or its row's id."
    )
    version: str | None = Field(None, max_length=64, description="The version that gave the list.")
    bucket: Annotated[int, Field(ge=0, lt=BUCKETS), WHOLE] | None = None

    @property
    def saved(self) -> int | None:
        """The keystrokes that a pick spared. The pick itself costs one."""
        return (
            max(len(self.query) - len(self.typed) - 1, 0)
            if self.position and self.typed is not None
            else None
        )


Batch = Annotated[list[Event], Field(max_length=MAX_BATCH)]
ONE_OR_MANY: TypeAdapter[Event | Batch] = TypeAdapter(Event | Batch)


class Sighting(NamedTuple):
    """An event, with what only the receiver can say about it."""

    event: Event
    # How the user is known. `signed` has a history, and `declared` never counts towards a trend.
    known: Literal["signed", "address", "declared"]
    user: str
    time: float
