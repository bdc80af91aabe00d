"""A catalogue is a site's whole stock. It decides which searches are suggested, and gives phrases of its own."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

import msgspec

from core.cache import Cache
from core.index.entries import parse_entry
from core.index.keys import SCOPE
from core.index.scan import View
from core.index.segment import Segment
from core.rows.row import Row
from core.synonyms import Synonyms
from core.text.languages import Languages
from core.text.titles import phrases_in
from indexer.runs import HEAVIEST, cut_into_runs, run_rows
from indexer.segments import arrays_of, arrays_of_words, synonym_words
from indexer.tally import Tally
from indexer.workspace import Workspace
from suggest.columns import Columns
from suggest.stock import Stock
from typo.dictionary import Dictionary, dictionary_arrays
from typo.speller import Speller
from typo.vocabulary import Vocabulary

NOT_STOCKED = "no entry of the catalogue is that thing"


def with_phrases(workspace: Workspace, rows: Iterable[Row]) -> Iterator[Row]:
    """The rows, and then the endings of the phrases in their texts. Those are the team's own, and need no threshold."""
    path = workspace.folder / workspace.name("titles")
    with path.open("wb") as file:
        for row in rows:
            yield row
            is_title = row.origin == "listed" and not row.locale
            for clause in phrases_in(row.text) if is_title else ():
                title = {"scope": row.scope, "text": clause, "weight": float(row.count_)}
                file.write(msgspec.json.encode(title) + b"\n")
    workspace.db.execute(
        """CREATE OR REPLACE TABLE titles AS FROM read_json(
               ?, format = 'newline_delimited', columns = {scope: 'VARCHAR', text: 'VARCHAR', weight: 'DOUBLE'})""",
        [str(path)],
    )
    path.unlink()
    cut_into_runs(workspace, "SELECT rowid AS id, scope, text FROM titles")
    # A phrase ends with what the thing is. So `car mount wireless` is a mere fragment of one.
    workspace.view(
        "run_weights",
        """SELECT run, sum(weight) AS anywhere, sum(weight) AS ending
           FROM runs JOIN titles ON id = titles.rowid WHERE ends = 1 GROUP BY run""",
    )
    workspace.table("heaviest_runs", HEAVIEST)
    sample = [text for (text,) in workspace.stream("SELECT text FROM titles WHERE scope = '' LIMIT 500")]
    yield from run_rows(workspace, Languages(sample).main(), "listed")


def drop_unstocked(workspace: Workspace, synonyms: Synonyms, tally: Tally) -> None:
    """From the table `merged`, delete the searches whose words no listed entry holds, in any of their forms."""
    if not workspace.row("SELECT bool_or(counted AND locale = '') FROM merged")[0]:
        return
    workspace.spool("unstocked", {"scope": "VARCHAR", "name": "VARCHAR"}, _unstocked(workspace, synonyms))
    if number := workspace.row("SELECT count(*) FROM unstocked")[0]:
        tally.dropped[NOT_STOCKED] += number
    workspace.db.execute("""
        DELETE FROM merged USING unstocked
        WHERE counted AND NOT is_run AND merged.scope = unstocked.scope AND merged.name = unstocked.name
    """)


def _unstocked(workspace: Workspace, synonyms: Synonyms) -> Iterator[tuple[str, str]]:
    """The listed entries become segments, so that the searches are judged just as a node would judge them."""
    best = workspace.stream("SELECT name FROM merged WHERE scope = '' ORDER BY size DESC, name LIMIT 500")
    language = Languages([name for (name,) in best]).main()
    dictionary = Dictionary(language, dictionary_arrays(language))
    public, private = _listed(workspace, is_private=False), _listed(workspace, is_private=True)
    of_synonyms = View(Segment(arrays_of_words(workspace, synonym_words(synonyms, 0)), is_private=False))
    searched = workspace.stream(
        "SELECT scope, name, fields FROM merged WHERE counted AND locale = '' ORDER BY scope"
    )
    for scope, some in groupby(searched, itemgetter(0)):
        listed = [View(public), View(private, private.having(f"{SCOPE}:{scope}"), None, (scope,))]
        stock = Stock(Columns(Speller(Vocabulary([*listed, of_synonyms], dictionary)), synonyms), Cache())
        yield from (
            (scope, name)
            for _, name, fields in some
            if not stock.has_entry(listed, parse_entry(f"[0,{fields[1:]}"))
        )


def _listed(workspace: Workspace, *, is_private: bool) -> Segment:
    rows = f"""
        SELECT '[0,' || fields[2:], '', [scope], false FROM merged
        WHERE NOT counted AND locale = '' AND (scope <> '') = {is_private} ORDER BY size DESC, name
    """
    return Segment(arrays_of(workspace, rows, is_private=is_private), is_private=is_private)
