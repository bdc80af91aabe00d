"""The words that the speller knows."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import itemgetter

from core.index.entries import parse_entry
from core.index.keys import WORD
from core.index.names import RUNS
from core.index.store import Pair, StoreWriter
from core.text.languages import Languages
from indexer.merge import SUM_OF_POPULARITY
from indexer.workspace import Workspace
from typo.costs import SPELLING
from typo.vocabulary import (
    EDITS,
    MAIN,
    dictionary,
    is_spelled,
    own_stems,
    spelling_sections,
    starts_of,
    symspell_index,
)

_WORDS_AT_ONCE = 100_000  # symspellpy takes over a kilobyte for each


def write_vocabulary(workspace: Workspace, store: StoreWriter) -> tuple[float, bool]:
    """Write the most popular public words. Return the first one's popularity, and whether all of them fit."""
    words = dict(islice(_words(workspace, private=False), SPELLING.vocabulary_words))
    for section, pairs in spelling_sections(words):
        store.put(section, pairs)
    _write_language(workspace, store, words, private=False)
    return float(next(iter(words.values()), 0.0)), len(words) < SPELLING.vocabulary_words


def write_private_vocabulary(workspace: Workspace, store: StoreWriter) -> None:
    """It has every word and no popularity, so that nothing in it depends on the other scopes."""
    words = [word for word, _ in _words(workspace, private=True)]
    starts = sorted({start for word in words for start in starts_of(word)})
    for name, texts in (("words", words), ("starts", starts)):
        batches = (texts[at : at + _WORDS_AT_ONCE] for at in range(0, len(texts), _WORDS_AT_ONCE))
        near = (
            (key, " ".join(some)) for batch in batches for key, some in symspell_index(batch, EDITS[name])
        )
        store.put(f"{name}.near", _by_key(workspace, near))
        store.put(f"{name}.popularity", ())
    _write_language(workspace, store, words, private=True)


def _words(workspace: Workspace, *, private: bool) -> Iterator[tuple[str, float]]:
    """Each with its total popularity, the highest first. A word that is too long is known by its start."""
    of_a_run = rf"regexp_extract_all(text_keys[1][{len(RUNS) + 2}:], '[\pL\pM]+')"
    counted = workspace.stream(f"""
        SELECT key[2:-2][:{SPELLING.max_word_chars}] AS word, {SUM_OF_POPULARITY} AS total FROM (
            SELECT popularity, unnest(word_keys) AS key FROM entries WHERE locale = '' AND is_private = {private}
            UNION ALL
            SELECT popularity, '{WORD}' || unnest({of_a_run}) || ' '
            FROM entries WHERE is_run AND NOT is_private AND NOT {private}
        ) WHERE starts_with(key, '{WORD}') GROUP BY word ORDER BY total DESC, word
    """)
    return ((word, total) for word, total in counted if is_spelled(word))


def _write_language(workspace: Workspace, store: StoreWriter, words: Iterable[str], *, private: bool) -> None:
    best = workspace.stream(f"SELECT entry FROM entries WHERE is_private = {private} ORDER BY rank LIMIT 500")
    language = Languages([parse_entry(entry).text for (entry,) in best]).main()
    store.put(
        "stems", _by_key(workspace, ((stem, word) for word in words for stem in own_stems(word, language)))
    )
    store.put("dictionary", dictionary(language))
    store.put("language", [(MAIN, language.encode())])


def _by_key(workspace: Workspace, pairs: Iterable[tuple[str, str]]) -> Iterator[Pair]:
    """Each key in order, with all its words."""
    workspace.spool("keyed", {"key": "VARCHAR", "words": "VARCHAR"}, pairs)
    for key, some in groupby(workspace.stream("FROM keyed ORDER BY key, words"), itemgetter(0)):
        yield key.encode(), " ".join(words for _, words in some).encode()
