"""A version's two vocabularies: that of its public entries, and that of each scope."""

from collections.abc import Iterator
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path

from core.keys import WORD
from core.policy import GUESSING
from core.store import Pair, StoreWriter, write_store
from indexer.merge import SUM_OF_POPULARITY
from indexer.workspace import Workspace, literal
from typo import scoped, vocabulary
from typo.vocabulary import INDEXED_LETTERS, SHORTEST_START


def write_public(workspace: Workspace, path: Path) -> tuple[float, bool]:
    """Write the most popular words. Return the first one's popularity, and whether all of them fit."""
    words = dict(
        workspace.stream(
            f"SELECT word, total FROM ({_words(private=False)}) ORDER BY total DESC, word LIMIT ?",
            [GUESSING.vocabulary_words],
        )
    )
    with write_store(path) as store:
        for section, pairs in vocabulary.sections(words):
            store.put(section, pairs)
    return float(next(iter(words.values()), 0.0)), len(words) < GUESSING.vocabulary_words


def write_private(workspace: Workspace, store: StoreWriter) -> None:
    """Write every word, by the numbers in the table `scopes`. Memory does not grow with their number."""
    workspace.table("words", _words(private=True))
    workspace.table(
        "starts",
        f"""SELECT word[:letters] AS word, scope, max(total) AS total
            FROM words JOIN range({SHORTEST_START}, {INDEXED_LETTERS + 1}) sizes(letters) ON letters <= length(word)
            GROUP BY ALL""",
    )
    for name, edits in vocabulary.EDITS.items():
        rows = workspace.stream(
            f"SELECT word, number, total FROM {name} JOIN scopes USING (scope) ORDER BY word, total DESC, number"
        )
        held = groupby(rows, itemgetter(0))
        store.put(name, ((word.encode(), scoped.record(row[1:] for row in some)) for word, some in held))
        store.put(f"near_{name}", _index(workspace, name, edits))
    workspace.db.execute("DROP TABLE words; DROP TABLE starts; DROP TABLE near")


def _words(*, private: bool) -> str:
    return rf"""
        SELECT word, scope, {SUM_OF_POPULARITY} AS total FROM (
            SELECT scope, popularity, unnest(list_distinct(regexp_extract_all(words, {literal(WORD)}))) AS word
            FROM entries WHERE shelf = '' AND (scope <> '') = {private}
        ) WHERE length(word) <= {GUESSING.max_word_chars} AND NOT regexp_matches(word, '\pN')
        GROUP BY word, scope
    """


def _index(workspace: Workspace, table: str, edits: int) -> Iterator[Pair]:
    def parts() -> Iterator[tuple[str, str]]:
        words = (word for (word,) in workspace.stream(f"SELECT DISTINCT word FROM {table}"))
        while batch := list(islice(words, GUESSING.vocabulary_words)):
            yield from ((key, " ".join(near)) for key, near in vocabulary.symspell_index(batch, edits))

    workspace.spool("near", {"key": "VARCHAR", "words": "VARCHAR"}, parts())
    for key, some in groupby(workspace.stream("FROM near ORDER BY key"), itemgetter(0)):
        yield key.encode(), " ".join(words for _, words in some).encode()
