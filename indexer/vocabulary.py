"""The words that the speller knows."""

from pathlib import Path

from core.index.keys import WORD
from core.index.store import write_store
from core.policy import GUESSING
from indexer.merge import SUM_OF_POPULARITY
from indexer.workspace import Workspace, literal
from typo.vocabulary import sections


def write_vocabulary(workspace: Workspace, path: Path) -> tuple[float, bool]:
    """Write the most popular public words. Return the first one's popularity, and whether all of them fit."""
    popular = f"SELECT word, total FROM ({words_sql(private=False)}) ORDER BY total DESC, word LIMIT ?"
    words = dict(workspace.stream(popular, [GUESSING.vocabulary_words]))
    with write_store(path) as store:
        for section, pairs in sections(words):
            store.put(section, pairs)
    return float(next(iter(words.values()), 0.0)), len(words) < GUESSING.vocabulary_words


def words_sql(*, private: bool) -> str:
    """Each word of each scope, with its total popularity there."""
    return rf"""
        SELECT word, scope, {SUM_OF_POPULARITY} AS total FROM (
            SELECT scope, popularity, unnest(list_distinct(regexp_extract_all(words, {literal(WORD)}))) AS word
            FROM entries WHERE shelf = '' AND (scope <> '') = {private}
        ) WHERE length(word) <= {GUESSING.max_word_chars} AND NOT regexp_matches(word, '\pN')
        GROUP BY word, scope
    """
