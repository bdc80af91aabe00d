"""A source as the user describes it. The same names serve as flags and as keys in foretype.toml."""

import codecs
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

Role = Literal[
    "text", "count", "aliases", "time", "user", "scope", "language", "region", "clicked", "results", "channel"
]


MAX_SCOPE_CHARS = 128


class Source(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: Literal["terms", "searches"]
    paths: list[str] = Field(min_length=1)
    scope: str = Field("", max_length=MAX_SCOPE_CHARS, pattern=r"^(\S(.*\S)?)?$")
    aggregated: bool = False
    query_param: str = Field("q", pattern=r"^[\w.\[\]-]+$")
    date_order: Literal["dmy", "mdy"] | None = None
    columns: dict[Role, str] = {}
    encoding: str = "utf-8"
    decimal: Literal["point", "comma"] | None = None

    @field_validator("encoding")
    @classmethod
    def _known(cls, encoding: str) -> str:
        try:
            "".encode(encoding)
        except LookupError:
            raise ValueError(f"{encoding!r} is not an encoding; try utf-16, cp1252 or shift_jis") from None
        return codecs.lookup(encoding).name
