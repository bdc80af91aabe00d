"""A catalogue is a site's whole stock. It decides which searches are suggested, and gives phrases of its own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

import msgspec
import regex
from pyroaring import BitMap

from core.index.keys import FORM, WORD
from core.rows.row import Row
from core.text.folding import clean
from core.text.languages import Languages
from core.text.stems import stemming_languages, stems
from core.text.terms import terms_of
from indexer.runs import HEAVIEST, cut_into_runs, run_rows
from indexer.tally import Tally
from indexer.workspace import Workspace

NOT_STOCKED = "no entry of the catalogue holds all its words"

_BETWEEN_CLAUSES = regex.compile(r"[,;:.!?](?:\s|$)|\s[\p{Pd}/+]+\s|[|()\[\]{}<>\"“”]")


def with_phrases(workspace: Workspace, rows: Iterable[Row]) -> Iterator[Row]:
    """The rows, and then the runs of words in their texts. Those are the team's own, and need no threshold."""
    path = workspace.folder / workspace.name("titles")
    with path.open("wb") as file:
        for row in rows:
            yield row
            is_title = row.origin == "listed" and not row.locale
            for clause in () if not is_title else filter(None, map(clean, _BETWEEN_CLAUSES.split(row.text))):
                title = {"scope": row.scope, "text": clause, "weight": float(row.count_)}
                file.write(msgspec.json.encode(title) + b"\n")
    workspace.db.execute(
        """CREATE OR REPLACE TABLE titles AS FROM read_json(
               ?, format = 'newline_delimited', columns = {scope: 'VARCHAR', text: 'VARCHAR', weight: 'DOUBLE'})""",
        [str(path)],
    )
    path.unlink()
    cut_into_runs(workspace, "SELECT rowid AS id, scope, text FROM titles")
    workspace.view(
        "run_weights",
        """SELECT run, sum(weight) AS anywhere, sum(weight * ends) AS ending
           FROM runs JOIN titles ON id = titles.rowid GROUP BY run""",
    )
    workspace.table("heaviest_runs", HEAVIEST)
    sample = [text for (text,) in workspace.stream("SELECT text FROM titles WHERE scope = '' LIMIT 500")]
    yield from run_rows(workspace, Languages(sample).main(), "listed")


def drop_unstocked(workspace: Workspace, tally: Tally) -> None:
    """From the table `merged`, delete the searches whose words no listed entry holds, in any of their forms."""
    best = workspace.stream(
        "SELECT name FROM merged WHERE scope = '' AND NOT counted ORDER BY size DESC, name LIMIT 500"
    )
    language = Languages([name for (name,) in best]).main()

    @cache
    def keys_of(word: str) -> set[str]:
        possible = stemming_languages(word)
        return {word} | stems(word, {"en", language}.intersection(possible) or possible[:1])

    holding: dict[str, BitMap] = defaultdict(BitMap)
    in_scope: dict[str, BitMap] = defaultdict(BitMap)
    listed = workspace.stream("SELECT scope, word_keys FROM merged WHERE NOT counted AND locale = ''")
    for number, (scope, word_keys) in enumerate(listed):
        in_scope[scope].add(number)
        for word in (key[1:-1] for key in word_keys if key[0] in (WORD, FORM)):
            for key in keys_of(word):
                holding[key].add(number)

    def is_stocked(scope: str, name: str) -> bool:
        holders = None
        for word in (word for term in terms_of(name)[1] for word in term.words):
            with_word = BitMap.union(BitMap(), *(holding[key] for key in keys_of(word) if key in holding))
            holders = with_word if holders is None else holders & with_word
        return bool(holders and any(holders.intersect(in_scope[one]) for one in ("", scope)))

    searched = workspace.stream("SELECT scope, name, text_keys FROM merged WHERE counted AND locale = ''")
    unstocked = (
        (scope, name) for scope, name, keys in searched if not any(is_stocked(scope, key[1:]) for key in keys)
    )
    workspace.spool(
        "unstocked",
        {"scope": "VARCHAR", "name": "VARCHAR"},
        unstocked,
    )
    if number := workspace.row("SELECT count(*) FROM unstocked")[0]:
        tally.dropped[NOT_STOCKED] += number
    workspace.db.execute("""
        DELETE FROM merged USING unstocked
        WHERE counted AND NOT is_run AND merged.scope = unstocked.scope AND merged.name = unstocked.name
    """)
