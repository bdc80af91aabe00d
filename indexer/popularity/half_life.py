"""Choosing a half-life by back-testing: which one would best have predicted the latest periods?"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from indexer.popularity.aggregators import Aggregator

DEFAULT = 30.0
CANDIDATES = (1.0, 2.0, 4.0, 7.0, 14.0, DEFAULT, 90.0, 180.0, 365.0, 730.0, math.inf)
PERIODS = 4
QUERIES = 2_500
PREFIX_LENGTHS = range(1, 6)
PLACES = 10
MIN_SEARCHES = 200  # in the held-out periods. With fewer, chance would choose.
MIN_GAIN = 1.002


class _Query(NamedTuple):
    name: str
    later: float  # its weight in the held-out period
    weights: Sequence[float]  # before it, under each candidate


def tune(sql: Aggregator) -> float | None:
    """Reads the tables `daily` and `texts`. None if the log is too short to tell."""
    ages = sorted(age for (age,) in sql.stream("SELECT DISTINCT age FROM daily"))
    held_out = ages[: min(PERIODS, len(ages) // 3)]
    sql.table(
        "leaders",
        f"""SELECT name, age, weight FROM daily JOIN texts USING (id) WHERE ranking = 0 AND id IN (
            SELECT id FROM daily JOIN texts USING (id) WHERE ranking = 0
            GROUP BY id ORDER BY sum(weight) DESC, min(name) LIMIT {QUERIES})""",
    )
    scores, searches = [0.0] * len(CANDIDATES), 0.0
    for age in held_out:
        queries = _queries(sql, age)
        searches += sum(query.later for query in queries)
        scores = [score + _reciprocal_ranks(queries, i) for i, score in enumerate(scores)]
    if searches < MIN_SEARCHES:
        return None
    best = max(scores)
    return DEFAULT if best <= scores[CANDIDATES.index(DEFAULT)] * MIN_GAIN else CANDIDATES[scores.index(best)]


def _queries(sql: Aggregator, age: int) -> list[_Query]:
    sums = ", ".join(
        f"sum(CASE WHEN age > {age} THEN weight * (power(0.5, (age - {age}) / {as_sql(days)}) + 1e-6) ELSE 0 END)"
        for days in CANDIDATES
    )
    later = f"sum(CASE WHEN age = {age} THEN weight ELSE 0 END)"
    rows = sql.stream(f"SELECT name, {later}, {sums} FROM leaders GROUP BY name ORDER BY name")
    return [
        _Query(name, searched, [round(weight, 9) for weight in weights]) for name, searched, *weights in rows
    ]


def _reciprocal_ranks(queries: Sequence[_Query], candidate: int) -> float:
    ranked = sorted(
        (query for query in queries if query.weights[candidate]), key=lambda query: -query.weights[candidate]
    )
    total = 0.0
    for length in PREFIX_LENGTHS:
        taken: dict[str, int] = {}
        for name, later, _ in ranked:
            place = taken[name[:length]] = taken.get(name[:length], 0) + 1
            if later and place <= PLACES:
                total += later / place
    return total


def as_sql(days: float) -> str:
    return f"{min(days, 1e30):e}"
