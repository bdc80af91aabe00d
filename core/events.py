"""Submitted searches and clicks."""

from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field, TypeAdapter

MAX_BATCH = 100
MAX_EVENT_CHARS = 1_000
MAX_BODY_BYTES = 512 << 10


class Event(BaseModel):
    """Other fields are ignored. In particular, a client cannot say who its user is."""

    type: Literal["search", "click"]
    query: str = Field(min_length=1, max_length=MAX_EVENT_CHARS)
    id: Annotated[str, Field(max_length=128)] | int | float | None = Field(
        None, description="One caller's events with the same id count once."
    )
    language: str | None = Field(None, max_length=64)
    region: str | None = Field(None, max_length=64)
    results: float | None = Field(None, ge=0, description="How many results the search found.")


Batch = Annotated[list[Event], Field(max_length=MAX_BATCH)]
ONE_OR_MANY: TypeAdapter[Event | Batch] = TypeAdapter(Event | Batch)


class Sighting(NamedTuple):
    """An event, with what only the receiver can say about it."""

    event: Event
    # How the user is known. `signed` has a history, and `declared` never counts towards a trend.
    known: Literal["signed", "address", "declared"]
    user: str
    time: float
