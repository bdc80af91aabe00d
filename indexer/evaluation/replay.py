"""Type each held-out search a letter at a time, and see where it is suggested."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache

from core.errors import ForetypeError
from core.limits import MAX_QUERY_CHARS
from core.sources import Source
from core.text.folding import identity
from indexer.rows import Tally
from indexer.sources.searches import SearchLog, text_key
from indexer.workspace import Workspace

LENGTHS = range(1, 11)
PLACES = (1, 3, 10)
MAX_QUERIES = 5_000
_LONGEST_TRY = 30  # A search not suggested by then counts as typed in full.


@dataclass
class Score:
    prefix_length: int | None  # None for all lengths together
    mrr: float
    success: dict[int, float]  # the share of searches that are among the first k, by k
    keystrokes_saved: (
        float  # the share of all keystrokes, if people pick at this length, or as soon as they can
    )


def held_out(workspace: Workspace, source: Source) -> dict[str, float]:
    """How often each query was searched, with one user counted once a day. Large logs are sampled."""
    log = SearchLog(workspace, Tally())
    log.add(source)
    log.finish()
    counts: dict[str, float] = defaultdict(float)
    for query, count in workspace.stream(f"""
        SELECT query, coalesce(sum(n) FILTER (who IS NULL), 0)
                      + count(DISTINCT (who, day)) FILTER (who IS NOT NULL)
        FROM events JOIN (SELECT DISTINCT query FROM queries) ON spelling = {text_key("''", "query")}
        GROUP BY query ORDER BY query
    """):
        if count and (name := identity(query)):
            counts[name[:MAX_QUERY_CHARS]] += count
    if not counts:
        raise ForetypeError("The log holds no public search to replay.")
    if len(counts) <= MAX_QUERIES:
        return counts
    return dict(Counter(random.Random(0).choices(list(counts), list(counts.values()), k=2 * MAX_QUERIES)))


def replay(searches: Mapping[str, float], suggest: Callable[[str], list[str]]) -> list[Score]:
    """A score for each prefix length that some search reaches, and last, one for them all."""

    @cache
    def suggested(prefix: str) -> list[str]:
        return [identity(text) for text in suggest(prefix)]

    def place(query: str, length: int) -> int:
        texts = suggested(query[:length])
        return texts.index(query) + 1 if query in texts else 0

    def saved(query: str, length: int) -> int:
        """Picking a suggestion costs one keystroke."""
        return max(len(query) - length - 1, 0) if place(query, length) else 0

    keystrokes = sum(len(query) * count for query, count in searches.items())
    scores: list[Score] = []
    everything: list[tuple[int, float]] = []
    for length in LENGTHS:
        if reach := {query: count for query, count in searches.items() if len(query) >= length}:
            places = [(place(query, length), count) for query, count in reach.items()]
            spared = sum(saved(query, length) * count for query, count in reach.items())
            scores.append(_score(length, places, spared / keystrokes))
            everything += places
    soonest = sum(
        count * next(filter(None, (saved(query, n) for n in range(1, min(len(query), _LONGEST_TRY)))), 0)
        for query, count in searches.items()
    )
    return [*scores, _score(None, everything, soonest / keystrokes)]


def _score(length: int | None, places: list[tuple[int, float]], saved: float) -> Score:
    total = sum(count for _, count in places)
    return Score(
        length,
        round(sum(count / place for place, count in places if place) / total, 4),
        {k: round(sum(count for place, count in places if 0 < place <= k) / total, 4) for k in PLACES},
        round(saved, 4),
    )
