"""Dropping what derives from withdrawn rows alone: their brands, and the runs of their words."""

from collections.abc import Iterator

from core.index.names import GIVEN, GIVES, RUNS
from core.ledger.settling import Settling
from core.text.folding import fold
from core.text.words import placed_words
from indexer.runs import LONGEST_ENDING
from indexer.workspace import Workspace

_LONGEST_RUN = 2 * LONGEST_ENDING  # A run is cut at spaces, and its words at punctuation too.


def drop_derived(workspace: Workspace, settling: Settling) -> None:
    """From the table `given`."""
    if settling.ungiven:
        _drop_brands(workspace, settling)
    if settling.gone and workspace.row(f"SELECT bool_or(locale = '{RUNS}') FROM given")[0]:
        _drop_runs(workspace, settling.gone)


def _drop_brands(workspace: Workspace, settling: Settling) -> None:
    workspace.spool("ungiven", {"scope": "VARCHAR", "link": "VARCHAR"}, settling.ungiven)
    each = "(SELECT rowid AS number, scope, text, unnest(facets) AS facet FROM given)"
    workspace.table(
        "orphans",
        f"""WITH lost AS (
                FROM ungiven ANTI JOIN {each} AS other ON other.scope = ungiven.scope AND facet = '{GIVES}:' || link
            )
            SELECT number, brand.scope, text
            FROM {each} AS brand JOIN lost ON brand.scope = lost.scope AND facet = '{GIVEN}:' || link""",
    )
    settling.gone.update(workspace.stream("SELECT DISTINCT scope, text FROM orphans"))
    workspace.db.execute("DELETE FROM given WHERE rowid IN (SELECT number FROM orphans); DROP TABLE orphans")


def _drop_runs(workspace: Workspace, gone: set[tuple[str, str]]) -> None:
    """A run stays if a row in its scope still holds it."""
    withdrawn = {(scope, run) for scope, text in gone for run in _runs_in(text)}
    runs = workspace.stream(f"SELECT rowid, scope, text FROM given WHERE locale = '{RUNS}'")
    doubted: dict[tuple[str, tuple[str, ...]], list[int]] = {}
    for number, scope, text in runs:
        if (key := (scope, _words(text))) in withdrawn:
            doubted.setdefault(key, []).append(number)
    words = {word for _, run in doubted for word in run[:1]}
    for scope, text in workspace.stream(
        "SELECT scope, text FROM given WHERE locale = '' AND origin <> 'boost'"
    ):
        if not doubted:
            break
        if not words.isdisjoint(_words(text)):
            for run in _runs_in(text):
                doubted.pop((scope, run), None)
    workspace.spool(
        "orphans", {"number": "BIGINT"}, ((number,) for some in doubted.values() for number in some)
    )
    workspace.db.execute("DELETE FROM given WHERE rowid IN (SELECT number FROM orphans); DROP TABLE orphans")


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.text for word in placed_words(fold(text)))


def _runs_in(text: str) -> Iterator[tuple[str, ...]]:
    words = _words(text)
    for start in range(len(words)):
        yield from (words[start:end] for end in range(start + 1, min(start + _LONGEST_RUN, len(words)) + 1))
