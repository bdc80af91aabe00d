import uuid
from itertools import count

import pytest
from msgspec.structs import replace

from core.changes import Change
from core.index.names import scope_tag
from core.rows.puts import PutReader
from core.rules import Rules
from core.settings import load_settings
from core.text.folding import clean, fold
from indexer.offline import build_files
from indexer.rows import Row
from indexer.workspace import open_workspace
from suggest import reply
from suggest.overlays import Overlays
from suggest.query import Query
from suggest.search import suggest


@pytest.fixture
def workspace():
    with open_workspace(load_settings()) as opened:
        yield opened


class Version:
    """A version's files, asked with no engine."""

    def __init__(self, reader):
        self.reader, self.overlays, self._clock = reader, Overlays(reader), count(1)

    def under(self, rules=None, trends=(), now=0):
        old = self.overlays
        self.overlays = Overlays(self.reader, rules or Rules(), trends, old.changes, now, earlier=old)
        return self

    def put(self, *rows, deleting=()):
        """Rows are as the admin API takes them."""
        reader, old, at = (
            PutReader(self.reader.manifest.row_schema, lambda _: False),
            self.overlays,
            next(self._clock),
        )
        changes = {
            one.id: replace(one, at=at) for one in (*map(reader.change_of, rows), *map(Change, deleting))
        }
        later = old.changes.plus(changes.values(), old.changes.position)
        self.overlays = Overlays(self.reader, old.rules, old.trends, later, earlier=old)
        return self

    def candidates(self, typed, size=10, scopes=(), **more):
        return suggest(self.overlays, Query(typed, size, scopes=tuple(map(scope_tag, scopes)), **more))

    def texts(self, typed, size=10, **more):
        return [one.entry.text for one in self.candidates(typed, size, **more)]

    def reply(self, typed, size=10, **more):
        found = self.candidates(typed, size, **more)
        return {"correction": reply.correction(typed, found), "suggestions": list(map(reply.public, found))}


@pytest.fixture(scope="session")
def version_of(tmp_path_factory):
    """Rows are `Row`s, texts, or pairs of text and count."""
    root = tmp_path_factory.mktemp("versions")
    with open_workspace(load_settings()) as workspace:

        def build(rows, synonyms=None):
            rows = [Row(row, 1) if isinstance(row, str) else Row(*row) for row in rows]
            (folder := root / uuid.uuid4().hex).mkdir()
            kept = (row._replace(text=clean(row.text)) for row in rows if fold(row.text))
            return Version(build_files(workspace, kept, folder, synonyms))

        yield build
