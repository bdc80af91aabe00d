"""A source as the user describes it. The same names serve as flags and as keys in foretype.toml."""

import codecs
import json
import re
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from core.index.names import MAX_SCOPE_BYTES, facet_name, is_scope
from core.rows.conditions import conditions_of

MAX_FACETS = 32
OWN_EVENTS = "events:"  # as a path, the events that the service stored for the collection

Role = Literal[
    "text",
    "count",
    "id",
    "aliases",
    "group",
    "time",
    "user",
    "scope",
    "language",
    "region",
    "clicked",
    "results",
    "channel",
]
Format = Literal["csv", "tsv", "json", "jsonl", "parquet", "xml", "lines", "access-log"]


class Source(BaseModel):
    """Some files of one kind, and how to read them."""

    model_config = ConfigDict(extra="forbid")

    kind: Literal["terms", "searches", "messages", "code"]
    paths: list[str] = Field(min_length=1)
    scope: list[str] = Field([], max_length=1_000)  # for the rows that have none of their own
    public: bool = False  # whether code and messages may be served without a token
    aggregated: bool = False
    catalogue: bool = False  # whether these terms are the site's whole stock
    query_param: str = Field("q", pattern=r"^[\w.\[\]-]+$")
    date_order: Literal["dmy", "mdy"] | None = None
    columns: dict[Role, str] = {}
    data: list[str] = []  # the columns that replies carry, besides `url` and `image`
    facets: list[str] = Field([], max_length=MAX_FACETS)  # the columns that `filter` accepts
    search: list[str] = Field([], max_length=MAX_FACETS)  # the columns whose words find an entry too
    where: list[str] = []  # each like `status=active`
    entry_kind: str = Field("", pattern=r"^[\w -]{0,64}$")  # what its suggestions are, such as `brand`
    url_template: str = ""  # for code: a link to a line
    repo: str = Field(
        "", pattern=r"^([^\s\x00-\x1f][^\x00-\x1f]{0,199})?$"
    )  # for code: the repository's name
    format: Format | None = None  # judged from the file unless it is set
    header_row: int | None = Field(None, ge=1, le=1_000)
    encoding: str = "utf-8"
    decimal: Literal["point", "comma"] | None = None

    @property
    def is_company_data(self) -> bool:
        return self.kind in ("code", "messages")

    @property
    def named_columns(self) -> list[str]:
        return [*self.columns.values(), *self.data, *self.facets, *self.search, *conditions_of(self.where)]

    @property
    def scope_cell(self) -> str:
        """Its scopes as a table's cell would hold them: none, one, or a JSON list."""
        return json.dumps(self.scope) if len(self.scope) > 1 else "".join(self.scope)

    @field_validator("scope", mode="before")
    @classmethod
    def _one_or_many(cls, scope: object) -> object:
        return ([scope] if scope else []) if isinstance(scope, str) else scope

    @field_validator("scope")
    @classmethod
    def _usable(cls, scopes: list[str]) -> list[str]:
        if not all(map(is_scope, scopes)):
            raise ValueError(f"a scope has 1 to {MAX_SCOPE_BYTES} bytes, and no space at either end")
        return sorted(set(scopes))

    @field_validator("facets")
    @classmethod
    def _nameable(cls, columns: list[str]) -> list[str]:
        if not all(column.strip() and ":" not in column for column in columns):
            raise ValueError("a facet needs a column whose name has no colon")
        if taken := {"q", "filter", "bucket", "list_size"}.intersection(map(facet_name, columns)):
            raise ValueError(f"a request has a parameter named {taken.pop()}, so rename that column")
        return columns

    @field_validator("url_template")
    @classmethod
    def _fillable(cls, template: str) -> str:
        rest = re.sub(r"\{(?:repository|path|line|commit)\}", "", template)
        if template and not (re.fullmatch(r"https?://[^\s{}]+", rest) and "{path}" in template):
            raise ValueError("write it like https://host/{repository}/blob/{commit}/{path}#L{line}")
        return template

    @field_validator("where")
    @classmethod
    def _parseable(cls, clauses: list[str]) -> list[str]:
        conditions_of(clauses)
        return clauses

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.kind != "terms" and (self.facets or self.search or self.entry_kind or self.catalogue):
            raise ValueError(
                "only a source of terms can have `facets`, `search`, an `entry_kind` or `catalogue`"
            )
        return self

    @field_validator("encoding")
    @classmethod
    def _known(cls, encoding: str) -> str:
        try:
            "".encode(encoding)
        except LookupError:
            raise ValueError(f"{encoding!r} is not an encoding; try utf-16, cp1252 or shift_jis") from None
        return codecs.lookup(encoding).name
