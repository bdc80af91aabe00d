"""The file that says which scopes hold each private key and word. `core/scopes.py` and `typo/scoped.py` read it."""

from collections.abc import Iterator
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path

from core.index.store import Pair, StoreWriter, write_store
from core.scopes import write_scope_index
from indexer.outputs import stream_hits
from indexer.vocabulary import words_sql
from indexer.workspace import Workspace
from typo.scoped import record
from typo.vocabulary import EDITS, INDEXED_LETTERS, SHORTEST_START, symspell_index

_WORDS_AT_ONCE = 100_000  # symspellpy takes over a kilobyte for each


def write_scopes(workspace: Workspace, path: Path) -> None:
    rows = "entries WHERE scope <> ''"
    workspace.table(
        "numbers", f"SELECT scope, row_number() OVER (ORDER BY scope) AS number FROM {rows} GROUP BY scope"
    )
    best = "SELECT key, min(hit), number FROM hits JOIN numbers USING (scope) GROUP BY ALL ORDER BY ALL"
    with write_store(path) as store:
        write_scope_index(
            store, workspace.stream("FROM numbers ORDER BY scope"), stream_hits(workspace, rows, best)
        )
        _write_words(workspace, store)


def _write_words(workspace: Workspace, store: StoreWriter) -> None:
    workspace.table("words", words_sql(private=True))
    workspace.table(
        "starts",
        f"""SELECT word[:letters] AS word, scope, max(total) AS total
            FROM words JOIN range({SHORTEST_START}, {INDEXED_LETTERS + 1}) sizes(letters) ON letters <= length(word)
            GROUP BY ALL""",
    )
    for name, edits in EDITS.items():
        rows = workspace.stream(
            f"SELECT word, number, total FROM {name} JOIN numbers USING (scope) ORDER BY word, total DESC, number"
        )
        held = groupby(rows, itemgetter(0))
        store.put(name, ((word.encode(), record(row[1:] for row in some)) for word, some in held))
        store.put(f"near_{name}", _near(workspace, name, edits))


def _near(workspace: Workspace, table: str, edits: int) -> Iterator[Pair]:
    def parts() -> Iterator[tuple[str, str]]:
        words = (word for (word,) in workspace.stream(f"SELECT DISTINCT word FROM {table}"))
        while batch := list(islice(words, _WORDS_AT_ONCE)):
            yield from ((key, " ".join(near)) for key, near in symspell_index(batch, edits))

    workspace.spool("near", {"key": "VARCHAR", "words": "VARCHAR"}, parts())
    for key, some in groupby(workspace.stream("FROM near ORDER BY key"), itemgetter(0)):
        yield key.encode(), " ".join(words for _, words in some).encode()
