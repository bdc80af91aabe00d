"""Type each held-out search a letter at a time, and see where it is suggested."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from core.errors import ForetypeError
from core.limits import MAX_QUERY_CHARS
from core.sources import Source
from core.text.folding import identity
from indexer.context import Reading
from indexer.sources.searches import SearchLog, text_hash_sql
from indexer.workspace import Workspace

LENGTHS = range(1, 11)
PLACES = (1, 3, 10)
MAX_QUERIES = 5_000
_LONGEST_TRY = 30  # A search not suggested by then counts as typed in full.


@dataclass
class Score:
    """How well some searches are suggested."""

    prefix_length: int | None  # None for all lengths together
    mrr: float
    success: dict[int, float]  # the share of searches that are among the first k, by k
    keystrokes_saved: (
        float  # the share of all keystrokes, if people pick at this length, or as soon as they can
    )
    empty: float  # the share of the lists that are empty
    # Only for all lengths together: the same for the searches that are entries of the version, and for the rest.
    seen: "Score | None" = None
    unseen: "Score | None" = None
    share: float = 1.0  # of all the searches


def held_out(workspace: Workspace, source: Source) -> dict[str, float]:
    """How often each query was searched, with one user counted once a day. Large logs are sampled."""
    log = SearchLog(Reading(workspace))
    log.add(source)
    log.finish()
    counts: dict[str, float] = defaultdict(float)
    for query, count in workspace.stream(f"""
        SELECT query, coalesce(sum(n) FILTER (who IS NULL), 0)
                      + count(DISTINCT (who, day)) FILTER (who IS NOT NULL)
        FROM events JOIN (SELECT DISTINCT query FROM queries) ON spelling = {text_hash_sql("''", "query")}
        GROUP BY query ORDER BY query
    """):
        if count and (name := identity(query)):
            counts[name[:MAX_QUERY_CHARS]] += count
    if not counts:
        raise ForetypeError("The log holds no public search to replay.")
    if len(counts) <= MAX_QUERIES:
        return counts
    return dict(Counter(random.Random(0).choices(list(counts), list(counts.values()), k=2 * MAX_QUERIES)))


def replay(
    searches: Mapping[str, float], suggest: Callable[[str], list[str]], is_entry: Callable[[str], object]
) -> list[Score]:
    """A score for each prefix length that some search reaches, and last, one for them all."""

    @cache
    def suggested(prefix: str) -> list[str]:
        return [identity(text) for text in suggest(prefix)]

    def overall(some: Mapping[str, float]) -> Score | None:
        share = round(sum(some.values()) / sum(searches.values()), 4)
        return replace(_scores(some, suggested)[-1], share=share) if some else None

    scores = _scores(searches, suggested)
    seen = {query: count for query, count in searches.items() if is_entry(query)}
    scores[-1].seen = overall(seen)
    scores[-1].unseen = overall({query: count for query, count in searches.items() if query not in seen})
    return scores


class _Try(NamedTuple):
    place: int  # 0 if the search is not in the list
    is_empty: bool
    weight: float


def _scores(searches: Mapping[str, float], suggested: Callable[[str], list[str]]) -> list[Score]:
    def place(query: str, length: int) -> int:
        texts = suggested(query[:length])
        return texts.index(query) + 1 if query in texts else 0

    def saved(query: str, length: int) -> int:
        """Picking a suggestion costs one keystroke."""
        return max(len(query) - length - 1, 0) if place(query, length) else 0

    keystrokes = sum(len(query) * count for query, count in searches.items())
    scores: list[Score] = []
    everything: list[_Try] = []
    for length in LENGTHS:
        if reach := {query: count for query, count in searches.items() if len(query) >= length}:
            tries = [
                _Try(place(query, length), not suggested(query[:length]), n) for query, n in reach.items()
            ]
            spared = sum(saved(query, length) * count for query, count in reach.items())
            scores.append(_score(length, tries, spared / keystrokes))
            everything += tries
    soonest = sum(
        count * next(filter(None, (saved(query, n) for n in range(1, min(len(query), _LONGEST_TRY)))), 0)
        for query, count in searches.items()
    )
    return [*scores, _score(None, everything, soonest / keystrokes)]


def _score(length: int | None, tries: list[_Try], saved: float) -> Score:
    total = sum(one.weight for one in tries)
    return Score(
        length,
        round(sum(one.weight / one.place for one in tries if one.place) / total, 4),
        {k: round(sum(one.weight for one in tries if 0 < one.place <= k) / total, 4) for k in PLACES},
        round(saved, 4),
        round(sum(one.weight for one in tries if one.is_empty) / total, 4),
    )


def labelled(scores: list[Score]) -> dict[str, Score | None]:
    """The rows of a table."""
    *by_length, overall = scores
    rows: dict[str, Score | None] = {str(score.prefix_length): score for score in by_length}
    return rows | {"seen": overall.seen, "unseen": overall.unseen, "all": overall}
