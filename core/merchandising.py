"""Pins and boosts: what an operator puts first, raises or lowers."""

import re
from datetime import UTC, datetime
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from core.index.names import language_code

BOOST, BURY = 10.0, 0.01  # the usual factors

_IS_A_LINK = re.compile(r"(?i)https?://\S+|[^\s:]*|[/?#]\S*").fullmatch
RowId = Annotated[
    str,
    BeforeValidator(lambda given: str(given).strip() if type(given) in (int, str) else given, str | int),
]


class Pin(BaseModel, frozen=True, extra="forbid"):
    """A text or an entry that comes first for a typed prefix, perhaps only for a time or in one language."""

    prefix: str
    text: str = ""
    id: RowId = Field("", max_length=1_000, description="An entry's, in place of a text.")
    url: str = Field("", max_length=2_000)
    image: str = Field("", max_length=2_000)
    language: str = Field("", max_length=64)
    start: datetime | None = None
    end: datetime | None = None

    @field_validator("url", "image")
    @classmethod
    def _no_script(cls, link: str) -> str:
        if not _IS_A_LINK(link := link.strip()):
            raise ValueError("write it like /sale or https://example.com/sale")
        return link

    @field_validator("language")
    @classmethod
    def _as_code(cls, name: str) -> str:
        return language_code(name)

    @field_validator("start", "end", mode="before")
    @classmethod
    def _in_utc(cls, given: object, info: ValidationInfo) -> object:
        """No zone means UTC. A pin that ends on a date holds for all of that day."""
        if not isinstance(given, str):
            return given
        try:
            time = datetime.fromisoformat(given.strip())
        except ValueError:
            raise ValueError("write it like 2030-11-30, or 2030-11-30T09:00+01:00") from None
        if info.field_name == "end" and ":" not in given:
            time = time.replace(hour=23, minute=59, second=59)
        return time if time.tzinfo else time.replace(tzinfo=UTC)

    def holds_at(self, now: float) -> bool:
        has_started = not self.start or self.start.timestamp() <= now
        return has_started and (not self.end or now < self.end.timestamp())


class Boost(BaseModel, frozen=True, extra="forbid"):
    """One entry, or all that meet a filter, rank as if their counts were `factor` times as large."""

    id: RowId = Field("", max_length=1_000)
    filter: str = Field("", max_length=1_000, description="Like brand:acme or stock<1.")
    factor: float = Field(BOOST, ge=1e-6, le=1e6, description="Below 1, it buries them.")

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        if bool(self.id) == bool(self.filter):
            raise ValueError("give either an id or a filter")
        return self
