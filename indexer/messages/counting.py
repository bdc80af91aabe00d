"""From messages to what was said in each scope, and by whom. Private text has no part in anything public."""

from collections.abc import Iterable, Iterator, Mapping
from math import inf
from typing import Any, NamedTuple

from core.index.names import AUTHOR, CHANNEL, facet_value, scope_tag
from core.rows.cells import scopes_in
from core.settings import CollectionSettings
from core.text.folding import clean, identity
from indexer.messages.message import Message
from indexer.messages.words import SmallWords
from indexer.popularity.period import period_of
from indexer.popularity.steps import DAY
from indexer.rows import Tally
from indexer.workspace import Workspace

HALF_LIFE = 90.0
LASTING = 0.1  # the share of its weight that a mention keeps, however old it is
MAX_NAME_CHARS = 100


class Said(NamedTuple):
    """A phrase, a link or an attachment's name, in one scope."""

    scope: str
    kind: str
    name: str  # its identity
    text: str
    uses: int
    weight: float
    facets: list[str]  # its authors and channels


def load(
    workspace: Workspace, messages: Iterable[Message], erased: Mapping[str, float], tally: Tally
) -> None:
    """Make the table `messages`, with a row for each scope of each. `erased` is as the engine holds it."""

    def rows() -> Iterator[tuple[Any, ...]]:
        for one in messages:
            channel = clean(one.channel).lstrip("#")[:MAX_NAME_CHARS]
            by, where = (
                one.author and facet_value(AUTHOR, one.author),
                channel and facet_value(CHANNEL, channel),
            )
            if erased and (one.moment or -inf) <= erased.get(scope_tag(by), -inf) > -inf:
                tally.skipped["by a person who was erased"] += 1
                continue
            for scope in scopes_in(one.scope) if one.scope else [""]:
                yield (*one._replace(scope=scope, channel=channel), by, where)

    lists = dict.fromkeys(("other_names", "files", "links"), "VARCHAR[]")
    columns = dict.fromkeys((*Message._fields, "author_facet", "channel_facet"), "VARCHAR")
    workspace.spool("messages", columns | lists | {"moment": "DOUBLE"}, rows())
    tally.refuse_if_too_bad()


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


def all_said(workspace: Workspace, small_words: SmallWords, min_authors: int) -> Iterator[Said]:
    """What enough authors said in `recent`, and every attachment. Each scope's come together."""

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
            SELECT scope, kind, phrase, spelling, author_facet AS who, channel_facet AS place, worth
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
        placed AS (SELECT scope, kind, phrase, list(DISTINCT place) AS channels FROM said GROUP BY ALL)
        SELECT scope, kind, phrase, spelling, uses, worth, list_sort([one FOR one IN authors || channels IF one <> ''])
        FROM enough JOIN spelled USING (scope, kind, phrase) JOIN placed USING (scope, kind, phrase) ORDER BY scope
    """)
    return map(Said._make, counted)
