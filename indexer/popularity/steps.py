"""The aggregation, as SQL that keeps to what DuckDB and Spark both accept.

It starts from four tables, in which texts, users and locales are 64-bit hashes:

    part       the events: number, spelling, who, day, moment, turn, n, locale, clicks, found, picked
    spellings  each distinct query: spelling, id, scope, text, name. Spellings of one name share an id
    locales    the rankings that each locale counts for, by number
    rankings   each ranking's number and label. The global one is 0, and each language and region has its own

The columns of `part` that do not explain themselves:

    who        the user. It is 0 for one with no id, and NULL in an aggregated row
    n          how many people an aggregated row stands for
    moment     the time in seconds, and `day` in days
    turn       a number that orders one user's searches
    found      whether the search had results, if the log says
    picked     whether it was picked from a list of suggestions
"""

from typing import NamedTuple

from indexer.popularity.aggregators import Aggregator

INPUTS = ("part", "spellings", "locales", "rankings")
DAY = 86_400
# A search is a fragment if the same user went on to a longer text this soon after.
MID_WORD_SECONDS = 60
WHOLE_WORD_SECONDS = 5


class Step(NamedTuple):
    """A table that later steps read. It has just the columns that are named here, or making it fails."""

    table: str
    columns: str
    query: str
    is_view: bool = False

    def run(self, sql: Aggregator, **values: object) -> None:
        """`values` go in the query's braces."""
        make = sql.view if self.is_view else sql.table
        make(self.table, f"SELECT {self.columns} FROM ({self.query.format(**values)}) step")


SEARCHES = Step(
    "searches",
    "id, number, spelling, who, day, moment, turn, n, locale, clicks, found, picked",
    """
    SELECT coalesce(id, spelling) AS id, part.*
    FROM part LEFT JOIN (SELECT spelling, id FROM spellings WHERE id <> spelling) respelled USING (spelling)
    WHERE coalesce(day, {oldest}) >= {oldest}
    """,
    is_view=True,
)

# `turn` orders a user's searches by time, and those of one moment by their first letter and length.
# A date without a time of day shows no pause, so there only half-typed words are fragments.
FRAGMENTS = Step(
    "fragments",
    "number",
    """
    SELECT number FROM (
        SELECT number, id, moment, clicks, lead(id) OVER typing AS next_id, (lead(moment) OVER typing) - moment AS pause
        FROM searches WHERE who <> 0 WINDOW typing AS (PARTITION BY who ORDER BY turn)
    ) pair JOIN spellings this ON this.id = pair.id JOIN spellings longer ON longer.id = next_id
    WHERE pause <= {mid_word} AND clicks = 0 AND next_id <> pair.id AND longer.scope = this.scope
      AND substr(longer.name, 1, length(this.name)) = this.name
      AND (substr(longer.name, length(this.name) + 1, 1) <> ' ' OR pause <= {whole_word} AND moment % {day} <> 0)
    """,
)

FINISHED = Step(
    "finished",
    "ranking, id, who, n, clicks, found, picked, age",
    """
    SELECT ranking, id, who, n, clicks, found, picked, greatest({newest} - coalesce(day, {newest}), 0) AS age
    FROM searches ANTI JOIN fragments USING (number) JOIN locales USING (locale)
    """,
    is_view=True,
)

# A user has one vote for a query in a day: 0 if it found nothing, 2 if they clicked, and otherwise 1.
# An event that does not say what it found leaves that to the user's others. If none says, the user is `silent`.
# An aggregated row stands for `n` people. All the users with no id count as one, and as nobody `known`.
DAILY = Step(
    "daily",
    "ranking, id, age, weight, finders, silent, people, known",
    """
    SELECT ranking, id, age, sum(weight) AS weight, sum(finders) AS finders, sum(silent) AS silent,
           sum(people) AS people, sum(known) AS known
    FROM (
        SELECT ranking, id, age, vote AS weight, sign(vote) AS finders, silent, 1 AS people,
               sign(vote) * sign(who) AS known
        FROM (
            SELECT ranking, id, age, who, CAST(max(found) IS NULL AS INT) AS silent,
                   CASE WHEN NOT max(found) THEN 0 WHEN max(clicks) > 0 THEN 2 ELSE 1 END AS vote
            FROM finished WHERE who IS NOT NULL GROUP BY ranking, id, age, who
        ) votes
        UNION ALL
        SELECT ranking, id, age, (n + least(clicks, n)) * finds, n * finds, 0, n, n * finds
        FROM (SELECT *, CAST(coalesce(found, true) AS INT) AS finds FROM finished WHERE who IS NULL) totals
    ) counted GROUP BY ranking, id, age
    """,
)

# Counting distinct users is dear, so it is done only where the daily counts leave the answer open.
PASSED_IN_ONE_DAY = Step(
    "passed_in_one_day",
    "ranking, id",
    "SELECT ranking, id FROM daily GROUP BY ranking, id HAVING max(known) >= {min_users}",
)
# Who found something with each of the other queries, on each day. `who` is NULL where `anonymous` counts them.
FINDERS = Step(
    "finders",
    "ranking, id, who, age, only_picked, anonymous",
    """
    SELECT ranking, id, who, age, min(picked) AS only_picked,
           sum(CASE WHEN who IS NULL AND coalesce(found, true) THEN n ELSE 0 END) AS anonymous
    FROM finished ANTI JOIN passed_in_one_day USING (ranking, id) WHERE who IS NULL OR who <> 0
    GROUP BY ranking, id, who, age HAVING coalesce(max(found), true) OR who IS NULL
    """,
)
# The queries that pass the threshold of people.
SUPPORTED = Step(
    "supported",
    "ranking, id",
    """
    SELECT ranking, id FROM passed_in_one_day
    UNION ALL
    SELECT ranking, id FROM finders GROUP BY ranking, id HAVING count(DISTINCT who) + sum(anonymous) >= {min_users}
    """,
)

# The queries that pass the threshold only with the people who picked them from a list.
ONLY_PICKED = """
    SELECT id FROM finished WHERE ranking = 0 AND id IN (SELECT id FROM searches WHERE picked) GROUP BY id
    HAVING count(DISTINCT CASE WHEN who <> 0 AND NOT picked THEN who END)
           + sum(CASE WHEN who IS NULL THEN n ELSE 0 END) < {min_users}
"""

# All but the spelling that most people use. Among equals, lower case sorts last and wins.
OUTVOTED = Step(
    "outvoted",
    "spelling",
    """
    WITH varied AS (SELECT DISTINCT id FROM spellings WHERE id <> spelling),
    used AS (
        SELECT id, spelling, count(DISTINCT who) + sum(CASE WHEN who IS NULL THEN n ELSE 0 END) AS people
        FROM searches JOIN varied USING (id) GROUP BY id, spelling
    )
    SELECT spelling FROM (
        SELECT spelling, row_number() OVER (PARTITION BY id ORDER BY people DESC NULLS LAST, text DESC) AS place
        FROM spellings JOIN varied USING (id) LEFT JOIN used USING (id, spelling)
    ) ranked WHERE place > 1
    """,
)
TEXTS = Step(
    "texts",
    "id, scope, name, text",
    """
    SELECT id, scope, name, text FROM spellings JOIN supported USING (id) ANTI JOIN outvoted USING (spelling)
    WHERE ranking = 0
    """,
)

# From the events to the queries that enough people searched for, in this order.
COUNTING = (SEARCHES, FRAGMENTS, FINISHED, DAILY, PASSED_IN_ONE_DAY, FINDERS, SUPPORTED, OUTVOTED, TEXTS)

# The small undecayed share keeps long-past queries in the order of their counts, instead of at zero.
# Each report of no results cancels a silent user too: the same search, as a browser reported it.
WEIGHTS = Step(
    "weights",
    "ranking, id, weight, found",
    """
    SELECT ranking, id, sum(weight * (power(0.5, age / {half_life}) + 1e-6)) AS weight,
           sum((finders - duplicates) * power(0.5, age / 7.0))
           / sum((people - duplicates) * power(0.5, age / 7.0) + 1e-300) AS found
    FROM (SELECT *, least(silent, people - finders) AS duplicates FROM daily) days
    JOIN supported USING (ranking, id) GROUP BY ranking, id
    """,
)

# The queries that may have to be dropped, each with the language that it is most searched in.
TO_SCREEN = """
    SELECT id, scope, text, weight, found, language FROM weights JOIN texts USING (id) LEFT JOIN (
        SELECT id, max_by(label, weight) AS language FROM weights JOIN rankings USING (ranking)
        WHERE label LIKE 'language=%' AND label NOT LIKE '%,%' GROUP BY id
    ) spoken USING (id) WHERE ranking = 0 AND (found < {mostly} OR id IN (SELECT id FROM suspects))
"""

# The most popular query of each scope comes first. Its rankings come together, the global one first.
RESULTS = """
    SELECT scope, id, label, name, text, weight FROM weights JOIN texts USING (id) JOIN rankings USING (ranking) JOIN (
        SELECT id, CAST(weight AS FLOAT) AS overall FROM weights WHERE ranking = 0
    ) overall USING (id) WHERE found >= {mostly} ORDER BY scope, overall DESC, name, ranking
"""

# `query_runs` has each run of words of each query that passed the filters. A run weighs as much as the published
# queries that hold it. Among the rarer ones a person has one vote for it in a day, and none for a pick.
# The rows of an aggregated log may be one person's rewordings, so only the largest count is taken as people.
RUN_WEIGHTS = Step(
    "run_weights",
    "run, anywhere, ending",
    """
    WITH votes AS (
        SELECT run, who, age, max(anonymous) AS anonymous,
               CASE WHEN who IS NULL THEN sum(anonymous) ELSE 1 END AS anywhere,
               CASE WHEN who IS NULL THEN sum(anonymous * ends) ELSE max(ends) END AS ending
        FROM finders ANTI JOIN texts USING (id) JOIN query_runs USING (id)
        WHERE ranking = 0 AND NOT only_picked GROUP BY run, who, age
    )
    SELECT run, sum(anywhere) AS anywhere, sum(ending) AS ending FROM (
        SELECT run, count(DISTINCT who) + max(anonymous) AS people,
               sum(anywhere * (power(0.5, age / {half_life}) + 1e-6)) AS anywhere,
               sum(ending * (power(0.5, age / {half_life}) + 1e-6)) AS ending
        FROM votes GROUP BY run
        UNION ALL
        SELECT run, {min_users}, weight, weight * ends FROM query_runs JOIN weights USING (id) WHERE ranking = 0
    ) counted GROUP BY run HAVING max(people) >= {min_users}
    """,
    is_view=True,
)
