"""What a build learned about its rows, so that a put can be read in the same way."""

from collections.abc import Container, Iterable

from pydantic import BaseModel

from core.index.names import facet_value, scope_tag
from core.sources import Role

KIND = "kind"  # the facet, and the key in `data`
CODE, MESSAGES = "\tcode", "\tmessages"  # in place of a kind, for the sources of these


class KnownRepository(BaseModel):
    """How a build read one repository of code, so that an update can do the same."""

    scopes: list[str] = []  # their tags
    url_template: str = ""
    folder: str = ""  # a hash of its path
    left_out: list[str] = []  # the folders in it that were sources of their own


class Schema(BaseModel):
    """It follows the main source: the first one of terms that are the rows' own names."""

    columns: dict[Role, str] = {}
    data: dict[str, str] = {}  # the published columns, by their keys in `data`
    where: list[str] = []
    searched: list[str] = []  # the columns
    shop: str = ""  # the system whose export it is
    kind: str = ""
    gives: list[str] = []  # the columns, such as a brand, from which other sources make entries

    # These are of all the sources.
    facets: dict[str, str] = {}  # each facet's column, by its name
    other_kinds: list[str] = []
    scope_columns: list[str] = []
    scoped_kinds: list[str] = []  # those of the sources with `--scope`, where "" is no kind
    unscoped_kinds: list[str] = []  # and of the others
    source_scopes: dict[str, list[str]] = {}  # by kind: the tags that all its sources with `--scope` have
    synonyms: list[str] = []
    repositories: dict[str, KnownRepository] = {}

    def qualified(self, kind: str, row_id: str) -> str:
        """Brand 1 is not product 1, so the ids of other kinds start with their kind."""
        is_bare = kind in self.other_kinds and not row_id.startswith(f"{kind}:")
        return f"{kind}:{row_id}" if is_bare else row_id

    def kind_of(self, facets: Container[str]) -> str:
        return next((kind for kind in self.other_kinds if facet_value(KIND, kind) in facets), self.kind)

    def note_source(self, kind: str, scopes: Iterable[str]) -> None:
        """`scopes` are those of its `--scope`."""
        tags = sorted(map(scope_tag, scopes))
        if kind not in (kinds := self.scoped_kinds if tags else self.unscoped_kinds):
            kinds.append(kind)
        if tags:
            self.source_scopes[kind] = [tag for tag in self.source_scopes.get(kind, tags) if tag in tags]
