"""A catalogue is a site's whole stock. It decides which searches are suggested, and gives phrases of its own."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from operator import itemgetter

import msgspec

from core.cache import Cache
from core.index.entries import parse_entry
from core.index.keys import SCOPE
from core.index.manifest import SourceFacts
from core.index.names import facet_name
from core.index.scan import View
from core.index.segment import Segment
from core.rows.row import Row
from core.synonyms import Synonyms
from core.text.languages import Languages
from core.text.titles import phrases_in
from indexer.keying import SEARCH_DATA
from indexer.runs import HEAVIEST, cut_into_runs, run_rows
from indexer.segments import arrays_of
from indexer.tally import Tally
from indexer.workspace import Workspace
from suggest.columns import Columns
from suggest.stock import Stock
from suggest.thesaurus import segment_of_words
from typo.dictionary import Dictionary, dictionary_arrays
from typo.speller import Speller
from typo.vocabulary import Vocabulary

NOT_STOCKED = "no entry of the catalogue is that thing"
_SHOWN_CATEGORIES = 3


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


def check_stock(workspace: Workspace, facts: SourceFacts, tally: Tally) -> None:
    """In the table `merged`, delete the searches that lead to no listed entry, and say where the others find most."""
    if not workspace.row("SELECT bool_or(counted AND locale = '') FROM merged")[0]:
        return
    columns = {"scope": "VARCHAR", "name": "VARCHAR", "data": "VARCHAR"}
    workspace.spool("judged", columns, _judged(workspace, facts, tally))
    same = "counted AND NOT is_run AND merged.scope = judged.scope AND merged.name = judged.name"
    workspace.db.execute(f"""
        DELETE FROM merged USING judged WHERE {same} AND data IS NULL;
        UPDATE merged SET fields = replace(fields, '{SEARCH_DATA}', data) FROM judged WHERE {same};
    """)


def _judged(workspace: Workspace, facts: SourceFacts, tally: Tally) -> Iterator[tuple[str, str, str | None]]:
    """The searches that get other data, or none if they go. They are judged just as a node would judge them."""
    best = workspace.stream("SELECT name FROM merged WHERE scope = '' ORDER BY size DESC, name LIMIT 500")
    language = Languages([name for (name,) in best]).main()
    dictionary = Dictionary(language, dictionary_arrays(language))
    public, private = _listed(workspace, is_private=False), _listed(workspace, is_private=True)
    synonyms = Synonyms([*facts.row_schema.synonyms, *facts.live_synonyms])
    of_synonyms = View(segment_of_words(synonyms, 0))
    values = {one: _values_by_entry(one, facet_name(facts.options.within)) for one in (public, private)}
    searched = workspace.stream(
        "SELECT scope, name, fields FROM merged WHERE counted AND locale = '' ORDER BY scope"
    )
    for scope, some in groupby(searched, itemgetter(0)):
        listed = [View(public), View(private, private.having(f"{SCOPE}:{scope}"), None, (scope,))]
        stock = Stock(Columns(Speller(Vocabulary([*listed, of_synonyms], dictionary)), synonyms), Cache())
        for _, name, fields in some:
            if not stock.has_entry(listed, entry := parse_entry(f"[0,{fields[1:]}")):
                tally.drop(name, NOT_STOCKED, entry.popularity)
                yield scope, name, None
                continue
            held = [
                by_entry[n]
                for view in listed
                if (by_entry := values[view.segment])
                for n in stock.holders(view, entry.text)
            ]
            if within := _most_found(held, public):
                yield scope, name, msgspec.json.encode({"kind": "search", "within": within}).decode()


def _most_found(held: list[tuple[str, ...]], public: Segment) -> list[dict[str, str | int]]:
    """From the categories of each product that is found. Of those that all have, only the narrowest says anything."""
    counts = Counter(chain.from_iterable(held))
    values = sorted(counts, key=lambda one: (-counts[one], public.facets.count(one, False), one))
    kept = (one for place, one in enumerate(values) if not place or counts[one] < len(held))
    return [{"filter": one, "count": counts[one]} for one in islice(kept, _SHOWN_CATEGORIES)]


def _values_by_entry(segment: Segment, facet: str) -> list[tuple[str, ...]]:
    """Empty if none has that facet."""
    values = segment.facets.keys_starting(f"{facet}:")
    by_entry: list[tuple[str, ...]] = [()] * segment.size if values else []
    for value in values:
        for number in segment.facets.under(value):
            by_entry[number] += (value,)
    return by_entry


def _listed(workspace: Workspace, *, is_private: bool) -> Segment:
    rows = f"""
        SELECT '[0,' || fields[2:], '', [scope], false FROM merged
        WHERE NOT counted AND locale = '' AND (scope <> '') = {is_private} ORDER BY size DESC, name
    """
    return Segment(arrays_of(workspace, rows, is_private=is_private), is_private=is_private)
