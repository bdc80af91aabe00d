import json
import time
import uuid
from collections import Counter
from itertools import count

import msgspec
import pytest
from msgspec.structs import replace

from core.changes import Change, Position
from core.index.names import scope_tag
from core.ledger.identity import by_scope
from core.rows.puts import PutReader, Standing
from core.rows.row import Row
from core.rules import Rules
from core.settings import CollectionSettings, LiveOptions, load_settings
from core.sources import Source
from core.text.folding import clean, fold
from indexer.build import from_sources
from indexer.context import Reading
from indexer.reading import in_each_scope, read_rows
from indexer.tally import Tally
from indexer.workspace import open_workspace
from indexer.write import merged, write_files
from suggest import reply
from suggest.overlays import Overlays
from suggest.query import Query
from suggest.reader import Reader
from suggest.start import start_search


@pytest.fixture
def workspace():
    with open_workspace(load_settings()) as opened:
        yield opened


def build_files(workspace, content, folder):
    """A version's files, with no engine."""
    manifest = merged(workspace, content)
    for path in write_files(workspace, manifest, content):
        path.replace(folder / path.name)
    workspace.db.execute("DROP TABLE entries")
    return Reader(manifest, folder)


def build_collection(workspace, collection, folder):
    return build_files(workspace, from_sources(Reading(workspace, collection), Position()), folder)


def shown(suggestion):
    one = json.loads(msgspec.json.encode(suggestion.shown()))
    return one | {"highlights": list(map(tuple, one["highlights"]))}


class Version:
    """A version's files, asked with no engine."""

    def __init__(self, reader):
        self.reader, self.overlays, self._clock = reader, Overlays(reader), count(time.time() + 60)

    def as_built(self):
        return Version(self.reader)

    def under(self, rules=None, trends=(), now=0):
        old = self.overlays
        self.overlays = Overlays(self.reader, rules or Rules(), trends, old.changes, now, earlier=old)
        return self

    def put(self, *rows, deleting=()):
        """Rows are as the admin API takes them."""
        old, at = self.overlays, next(self._clock)
        standing = Standing(lambda row_id: by_scope(old.changes.rows_of([row_id])[row_id]))
        reader = PutReader(self.reader.manifest.row_schema, standing)
        given = (*map(reader.change_of, rows), *map(Change, deleting))
        changes = {(one.id, one.language, one.within): replace(one, at=at) for one in given}
        later = old.changes.plus(changes.values(), old.changes.position.model_copy(update={"at": at}))
        self.overlays = Overlays(self.reader, old.rules, old.trends, later, earlier=old)
        return self

    def candidates(self, typed, size=10, scopes=(), **more):
        query = Query(typed, size, scopes=tuple(map(scope_tag, scopes)), **more)
        return start_search(self.overlays, query).finish()

    def texts(self, typed, size=10, **more):
        return [one.entry.text for one in self.candidates(typed, size, **more)]

    def reply(self, typed, size=10, **more):
        found = self.candidates(typed, size, **more)
        return {"correction": reply.correction(typed, found), "suggestions": list(map(shown, found))}


@pytest.fixture(scope="session")
def version_of(tmp_path_factory):
    """Rows are `Row`s, texts, or pairs of text and count."""
    root = tmp_path_factory.mktemp("versions")
    with open_workspace(load_settings()) as workspace:

        def build(rows, synonyms=(), **options):
            rows = [Row(row, 1) if isinstance(row, str) else Row(*row) for row in rows]
            (folder := root / uuid.uuid4().hex).mkdir()
            kept = (row._replace(text=clean(row.text)) for row in rows if fold(row.text))
            reading = Reading(workspace)
            reading.facts.row_schema.synonyms = list(synonyms)
            reading.facts.options = LiveOptions(**options)
            content = from_sources(reading, Position())._replace(rows=in_each_scope(kept))
            return Version(build_files(workspace, content, folder))

        yield build


@pytest.fixture
def weigh(workspace, tmp_path):
    """From a log, as rows or as a file's content, to the weight of each public text in one list."""

    def weigh(rows, name="log.jsonl", source=None, locale="", rules=None, **options):
        content = "\n".join(map(json.dumps, rows)) if isinstance(rows, list) else rows
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        log = Source(kind="searches", paths=[str(tmp_path / name)], **source or {})
        weigh.tally, weights = Tally(), Counter()
        collection = CollectionSettings(sources=[log], **options)
        for row in read_rows(Reading(workspace, collection, rules or Rules(), tally=weigh.tally)):
            if row.locale == locale and not row.scope and row.origin != "duplicate":
                weights[row.text] += float(row.count_)
        return {text: round(weight, 3) for text, weight in weights.items()}

    return weigh


@pytest.fixture(scope="session")
def collection_of(tmp_path_factory):
    """A version from sources. Each is its rows, or a pair of those and its options."""
    root = tmp_path_factory.mktemp("sources")
    with open_workspace(load_settings()) as workspace:

        def build(options=None, **sources):
            declared = []
            for kind, given in sources.items():
                rows, more = given if isinstance(given, tuple) else (given, {})
                (path := root / f"{uuid.uuid4().hex}.jsonl").write_text("\n".join(map(json.dumps, rows)))
                declared.append(Source(kind=kind, paths=[str(path)], **more))
            settings = CollectionSettings(sources=declared, **options or {})
            (folder := root / uuid.uuid4().hex).mkdir()
            return Version(build_collection(workspace, settings, folder))

        yield build


@pytest.fixture(scope="session")
def code_of(tmp_path_factory):
    """A version from files. Each top folder is a repository, and a keyword gives one a scope."""

    def build(files, **scopes):
        root = tmp_path_factory.mktemp("code")
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(content)
        sources = [
            Source(kind="code", paths=[str(one)], scope=scopes.get(one.name, [])) for one in root.iterdir()
        ]
        with open_workspace(load_settings()) as workspace:
            folder = tmp_path_factory.mktemp("version")
            return Version(build_collection(workspace, CollectionSettings(sources=sources), folder))

    return build
