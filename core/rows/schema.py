"""What a build learned about its rows, so that a put can be read in the same way."""

from pydantic import BaseModel

from core.sources import Role

KIND = "kind"  # the facet, and the key in `data`


class KnownRepository(BaseModel):
    """How a build read one repository of code, so that an update can do the same."""

    scopes: list[str] = []  # their tags
    url_template: str = ""
    left_out: list[str] = []  # the folders in it that were sources of their own


class Schema(BaseModel):
    """It follows the main source: the first one of terms that are the rows' own names."""

    columns: dict[Role, str] = {}
    data: dict[str, str] = {}  # the published columns, by their keys in `data`
    where: list[str] = []
    kind: str = ""

    # These are of all the sources.
    facets: dict[str, str] = {}  # each facet's column, by its name
    other_kinds: list[str] = []
    scope_columns: list[str] = []
    scoped_kinds: list[str] = []  # those of the sources with `--scope`, where "" is no kind
    unscoped_kinds: list[str] = []  # and of the others
    synonyms: list[str] = []
    repositories: dict[str, KnownRepository] = {}

    def qualified(self, kind: str, row_id: str) -> str:
        """Brand 1 is not product 1, so the ids of other kinds start with their kind."""
        is_bare = kind in self.other_kinds and not row_id.startswith(f"{kind}:")
        return f"{kind}:{row_id}" if is_bare else row_id
