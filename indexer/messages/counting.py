"""From messages to what was said in each scope, and by whom. Private text has no part in anything public."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from core.index.names import ENOUGH, MESSAGE
from core.settings import CollectionSettings
from core.text.folding import clean, identity
from indexer.messages.words import SmallWords
from indexer.popularity.period import period_of
from indexer.popularity.steps import DAY
from indexer.workspace import Workspace

HALF_LIFE = 90.0
LASTING = 0.1  # the share of its weight that a mention keeps, however old it is


class Said(NamedTuple):
    """A phrase, a link or an attachment's name, in one scope."""

    scope: str
    kind: str
    name: str  # its identity
    text: str
    uses: int
    weight: float
    facets: list[str]  # its authors and channels
    moment: float  # of its newest mention


def choose_part(workspace: Workspace, settings: CollectionSettings, *, private: bool) -> list[str]:
    """Make the view `recent` of the public or the private messages, and return a sample of their texts."""
    part = f"messages WHERE (scope <> '') = {private}"
    days = f"SELECT floor(moment / {DAY})::BIGINT, count(*) FROM {part} AND moment IS NOT NULL GROUP BY 1"
    period = period_of(dict(workspace.stream(days)), settings.window or inf)
    half_life = min(settings.half_life or HALF_LIFE, 1e30)
    workspace.view(
        "recent",
        f"""SELECT *, rowid AS number,
                   {LASTING} + {1 - LASTING} * power(0.5, greatest({period.newest} - day, 0) / {half_life}) AS worth
            FROM (SELECT *, rowid, coalesce(floor(moment / {DAY}), {period.newest}) AS day FROM {part})
            WHERE day >= {period.oldest}""",
    )
    return [text for (text,) in workspace.stream("SELECT text FROM recent ORDER BY hash(text) LIMIT 5000")]


def all_said(
    workspace: Workspace, small_words: SmallWords, min_authors: int, threshold: int
) -> Iterator[Said]:
    """What `min_authors` said in `recent`, and every attachment. Each scope's come together.

    A channel in which a public phrase has `threshold` authors keeps it public if its other channels close.
    """

    def mentions() -> Iterator[tuple[int, str, str, str]]:
        for number, text, links, files in workspace.stream("SELECT number, text, links, files FROM recent"):
            for phrase in small_words.phrases_in(text):
                yield number, "phrase", phrase.lower() if phrase.isascii() else identity(phrase), phrase
            for kind, some in (("link", links), ("file", files)):
                yield from ((number, kind, identity(one), clean(one)) for one in some if identity(one))

    columns = {"number": "BIGINT", "kind": "VARCHAR", "phrase": "VARCHAR", "spelling": "VARCHAR"}
    workspace.spool("mentions", columns, mentions())
    counted = workspace.stream(f"""
        WITH frequent AS (
            SELECT phrase FROM mentions GROUP BY phrase HAVING count(*) >= {min_authors} OR bool_or(kind = 'file')
        ),
        said AS (
            SELECT scope, kind, phrase, spelling, author_facet AS who, channel_facet AS place, worth, moment, id
            FROM mentions SEMI JOIN frequent USING (phrase) JOIN recent USING (number)
        ),
        by_author AS (SELECT scope, kind, phrase, who, count(*) AS uses, max(worth) AS worth FROM said GROUP BY ALL),
        enough AS (
            SELECT scope, kind, phrase, sum(least(uses, 3))::BIGINT AS uses, round(sum(worth), 6) AS worth,
                   list(who) AS authors
            FROM by_author GROUP BY ALL
            HAVING count(*) FILTER (who <> '' OR scope <> '') >= {min_authors} OR kind = 'file'
        ),
        by_spelling AS (SELECT scope, kind, phrase, spelling, count(DISTINCT who) AS people FROM said GROUP BY ALL),
        spelled AS (SELECT scope, kind, phrase, max((people, spelling))[2] AS spelling FROM by_spelling GROUP BY ALL),
        by_place AS (
            SELECT scope, kind, phrase, place, max(moment) AS moment,
                   scope = '' AND place <> '' AND count(DISTINCT nullif(who, '')) >= {threshold} AS is_enough,
                   list(DISTINCT '{MESSAGE}:' || id) FILTER (kind = 'file' AND id <> '') AS messages
            FROM said GROUP BY scope, kind, phrase, place
        ),
        placed AS (
            SELECT scope, kind, phrase, coalesce(max(moment), 0) AS moment,
                   flatten(list([place, if(is_enough, '{ENOUGH}:' || place, '')] || coalesce(messages, []))) AS places
            FROM by_place GROUP BY ALL
        )
        SELECT scope, kind, phrase, spelling, uses, worth,
               list_sort([one FOR one IN authors || places IF one <> '']), moment
        FROM enough JOIN spelled USING (scope, kind, phrase) JOIN placed USING (scope, kind, phrase) ORDER BY scope
    """)
    return map(Said._make, counted)
