"""Ranking on a catalogue and a shop's typos beside Meilisearch, and what a filter costs.

python -m bench.catalogue DATA [ranking] [filters]    # both by default
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from urllib.parse import quote

from bench import meilisearch, ranking, tasks
from bench.harness import ROUNDS, SUGGEST, foretype, foretype_service, replay, report, scratch_engine
from bench.workload import read_misspellings


def beside_meilisearch(data: Path, folder: Path, wrong: tasks.Misspellings) -> None:
    for name, (given, listed) in {
        "catalogue": tasks.catalogue(data, wrong),
        "shop": tasks.shop(data),
    }.items():
        corpus = {text: count for text, count in given.items() if '"' not in text}
        terms = tasks.write_table(folder / "terms.tsv", "text\tcount", list(corpus.items()))
        cases = tasks.write_table(folder / "cases.tsv", "kind\ttyped\tintended", listed)
        started = time.monotonic()
        foretype("index", "terms", terms, "-c", name)
        report(f"{name}: Foretype", f"built in {time.monotonic() - started:.0f} s")
        with foretype_service() as service:
            suggest = ranking.over_http(f"{service.url}/v1/{name}/suggest?q=")
            report("  ranking", ranking.score(suggest, cases))
        if not meilisearch.PROGRAM:
            report(f"{name}: Meilisearch", "not run: install it, or name its program in MEILISEARCH")
            continue
        with meilisearch.server(meilisearch.PROGRAM) as url:
            started = time.monotonic()
            path = meilisearch.load(url, name, corpus)
            report(f"{name}: Meilisearch", f"built in {time.monotonic() - started:.0f} s")
            report("  ranking", ranking.score(ranking.over_http(url + path, "hits"), cases))


def filters(data: Path, folder: Path) -> None:
    """The runs alternate, and each has a new service, so that none finds another's replies cached."""
    foretype("index", "terms", data / "packages.tsv.gz", "--facet", "category")
    traces = {
        "no filter": ("plain.txt", ""),
        "the wanted title's category": ("filtered.txt", ""),
        "always a large category": ("plain.txt", "&filter=category:libs"),
        "always a small category": ("plain.txt", "&filter=category:games"),
    }
    rates: dict[str, list[float]] = {label: [] for label in traces}
    for _ in range(ROUNDS):
        for label, (trace, ending) in traces.items():
            with foretype_service() as service:
                rates[label].append(replay(service.url, SUGGEST, folder / trace, ending=ending).per_second)
    for label, some in rates.items():
        report(label, f"{median(some):8,.0f}/s  {median(some) / median(rates['no filter']):.0%}")


def main(data: Path, parts: list[str]) -> None:
    wrong = read_misspellings(data / "misspellings.tsv")
    with scratch_engine(), tempfile.TemporaryDirectory() as scratch:
        folder, typed = Path(scratch), list(tasks.keystrokes(tasks.products(data), wrong))
        (folder / "plain.txt").write_text("".join(f"{quote(text)}\n" for text, _ in typed))
        (folder / "filtered.txt").write_text(
            "".join(f"{quote(text)}&filter=category:{quote(category)}\n" for text, category in typed)
        )
        if "ranking" in parts:
            beside_meilisearch(data, folder, wrong)
        if "filters" in parts:
            filters(data, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["ranking", "filters"])
