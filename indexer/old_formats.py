"""The rows of an earlier format, as the present one has them."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import combinations, filterfalse

import msgspec

from core.index.manifest import SourceFacts
from core.index.names import facet_value
from core.rows.row import Row
from core.synonyms import Synonyms
from core.text.folding import fold
from core.text.words import words_of
from indexer.code.rows import CODE_FACETS


def in_present_format(rows: Iterable[Row], old_format: int, facts: SourceFacts) -> Iterator[Row]:
    """`facts` gains what the old format only implied."""
    if old_format < 3 and facts.row_schema.synonyms:
        rows = map(partial(_without_synonyms, Synonyms(facts.row_schema.synonyms)), rows)
    if old_format > 1:
        yield from rows
        return
    for row in rows:
        data = msgspec.json.decode(row.data or "{}")
        if row.variant and data:
            # Format 1 had a copy of a symbol for each filter. Those for both filters are the distinct ones.
            if not (row.locale.startswith("kind=") and ",repo=" in row.locale):
                continue
            facets = facet_value("kind", data["kind"]), facet_value("repo", data["repository"])
            row = row._replace(locale="", variant=f"{row.variant}/{data['kind']}", facets=facets)
            facts.row_schema.facets, facts.has_code = CODE_FACETS, True
        elif data == {"kind": "operator"}:
            facts.has_messages = True
        elif row.text[0] in "#@" and data in ({"kind": "channel"}, {"kind": "person"}):
            row = row._replace(facets=(facet_value("kind", data["kind"]),))
        yield row


def _without_synonyms(synonyms: Synonyms, row: Row) -> Row:
    """Format 2 gave an entry an alias for each synonym: its folded text with one phrase replaced."""
    own = words_of(fold(row.text))

    def is_a_variant(alias: str) -> bool:
        words = words_of(alias)
        runs = (
            (words[:start], words[start:end], words[end:])
            for start, end in combinations(range(len(words) + 1), 2)
        )
        return alias == fold(alias) and any(
            "".join((*before, *meant, *after)) == "".join(own)
            for before, run, after in runs
            for phrase in synonyms.phrases(run, 0)
            for meant in synonyms.meanings(phrase)
        )

    return row._replace(aliases=tuple(filterfalse(is_a_variant, row.aliases)))
