"""A source as the user describes it. The same names serve as flags and as keys in foretype.toml."""

import codecs
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from core.shelves import MAX_SCOPE_BYTES, is_scope

OWN_EVENTS = "events:"  # as a path, the events that the service stored for the collection

Role = Literal[
    "text", "count", "aliases", "time", "user", "scope", "language", "region", "clicked", "results", "channel"
]


class Source(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: Literal["terms", "searches", "messages", "code"]
    paths: list[str] = Field(min_length=1)
    scope: str = ""  # for the rows that have none of their own
    public: bool = False  # whether code and messages may be served without a token
    aggregated: bool = False
    query_param: str = Field("q", pattern=r"^[\w.\[\]-]+$")
    date_order: Literal["dmy", "mdy"] | None = None
    columns: dict[Role, str] = {}
    encoding: str = "utf-8"
    decimal: Literal["point", "comma"] | None = None

    @property
    def is_company_data(self) -> bool:
        return self.kind in ("code", "messages")

    @field_validator("scope")
    @classmethod
    def _usable(cls, scope: str) -> str:
        if scope and not is_scope(scope):
            raise ValueError(f"a scope has 1 to {MAX_SCOPE_BYTES} bytes, and no space at either end")
        return scope

    @field_validator("encoding")
    @classmethod
    def _known(cls, encoding: str) -> str:
        try:
            "".encode(encoding)
        except LookupError:
            raise ValueError(f"{encoding!r} is not an encoding; try utf-16, cp1252 or shift_jis") from None
        return codecs.lookup(encoding).name
