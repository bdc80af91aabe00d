"""Search logs: the tuned half-life beside fixed ones, and 10,000,000 events beside a bare group-by.

python -m bench.logs DATA
"""

import csv
import math
import resource
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import duckdb

from bench.workload import workload
from core.settings import CollectionSettings, load_settings
from core.sources import Source
from core.text.folding import identity
from indexer.context import Reading
from indexer.reading import read_rows
from indexer.tally import Tally
from indexer.workspace import open_workspace

EVENTS = 10_000_000
HELD_OUT_PERIODS = 6
FIXED = (0.5, 1, 3, 7, 30, 90, 180, 365, 730, math.inf)
LOGS = {
    "bing_queries.tsv": ("Date", "Query", "PopularityScore"),
    "berlin_searches.tsv": ("month", "query", "visits"),
}


def weights(home: Path, collection: CollectionSettings) -> tuple[dict[str, float], Tally]:
    tally = Tally()
    with open_workspace(load_settings(home=home)) as workspace:
        found: dict[str, float] = defaultdict(float)
        for row in read_rows(Reading(workspace, collection, tally=tally)):
            if not row.locale and row.origin != "duplicate":
                found[identity(row.text)] += float(row.count_)
        return found, tally


def mrr(weight: dict[str, float], later: Counter[str]) -> float:
    """Over prefixes of 1 to 5 characters, and the first 10 places."""
    lists: dict[str, list[str]] = defaultdict(list)
    for text in sorted(weight, key=lambda text: (-weight[text], text)):
        for prefix in {text[:n] for n in range(1, 6)}:
            lists[prefix].append(text)
    tries = [(lists[query[:n]][:10], query, count) for query, count in later.items() for n in range(1, 6)]
    hits = sum(count / (top.index(query) + 1) for top, query, count in tries if query in top)
    return hits / sum(count for _, _, count in tries)


def split_log(path: Path, columns: tuple[str, str, str], folder: Path) -> tuple[Path, Path]:
    """Write its earlier periods and its held-out ones, each as a file."""
    with path.open(encoding="utf-8") as file:
        rows = [
            [row[name] for name in columns]
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        ]
    split = sorted({period for period, _, _ in rows})[-HELD_OUT_PERIODS]
    parts = folder / "earlier.csv", folder / "later.csv"
    for is_later, part in enumerate(parts):
        with part.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(
                [("time", "query", "count"), *(row for row in rows if (row[0] >= split) == is_later)]
            )
    return parts


def half_lives(path: Path, columns: tuple[str, str, str], folder: Path) -> None:
    earlier, held_out = split_log(path, columns, folder)
    later: Counter[str] = Counter()
    with held_out.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            later[identity(row["query"])] += int(row["count"])
    sources = [Source(kind="searches", paths=[str(earlier)], aggregated=True)]
    tuned, tally = weights(folder, CollectionSettings(sources=sources))
    fixed = {
        days: mrr(weights(folder, CollectionSettings(sources=sources, half_life=days))[0], later)
        for days in FIXED
    }
    ours = mrr(tuned, later)
    print(
        f"{path.name}: default settings {ours:.4f} ({tally.notes[-1]}), {ours / max(fixed.values()):.1%} of the best"
    )
    print("  fixed: " + ", ".join(f"{days:g}d {score:.4f}" for days, score in fixed.items()))


def write_events(phrases: Path, target: Path) -> None:
    """The workload's phrases, searched with a Zipf-like skew by 500,000 users over 30 days."""
    duckdb.execute("SET enable_progress_bar = false").execute(
        f"""
        COPY (
            SELECT strftime(to_timestamp(1700000000 + i * {30 * 86_400} // {EVENTS}), '%Y-%m-%dT%H:%M:%SZ') AS time,
                   'u' || hash(i, 1) % 500000 AS user, text AS query
            FROM range({EVENTS}) AS events(i)
            JOIN (SELECT text, row_number() OVER () AS place FROM read_csv($phrases))
                ON place = floor(power(1e6, hash(i) / 2 ** 64))
            ORDER BY i
        ) TO $target
        """,
        {"phrases": str(phrases), "target": str(target)},
    )


def bare_group_by(log: Path) -> tuple[float, int, float]:
    started = time.monotonic()
    groups = (
        duckdb.execute("SET enable_progress_bar = false")
        .execute("SELECT query, count(*) FROM read_csv(?) GROUP BY query", [str(log)])
        .fetchall()
    )
    return time.monotonic() - started, len(groups), _peak_gb()


def file_to_weights(log: Path) -> tuple[float, int, float]:
    started = time.monotonic()
    collection = CollectionSettings(sources=[Source(kind="searches", paths=[str(log)])])
    with open_workspace(load_settings(home=log.parent)) as workspace:
        published = sum(1 for _ in read_rows(Reading(workspace, collection)))
    return time.monotonic() - started, published, _peak_gb()


def _peak_gb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, log = Path(name), Path(name, "events.csv")
        for file, columns in LOGS.items():
            half_lives(data / file, columns, folder)
        # Each step has a fresh process, so that its peak memory is its own.
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            pool.submit(write_events, workload(data) / "phrases.tsv", log).result()
            bare, ours = (pool.submit(step, log).result() for step in (bare_group_by, file_to_weights))
    print("bare group-by:   {:5.1f} s, {:,} queries, {:.2f} GB".format(*bare))
    print(
        "file to weights: {:5.1f} s, {:,} published, {:.2f} GB".format(*ours), f"({ours[0] / bare[0]:.1f}x)"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
