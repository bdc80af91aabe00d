"""How many texts of two public files each filter drops. `python -m bench.filters DATA [--show]` also lists them."""

import csv
import gzip
import sys
import time
from collections import defaultdict
from pathlib import Path

from core.safety.screen import Screen
from core.settings import LiveOptions


def report(name: str, texts: list[str], *, show: bool) -> None:
    screen, started = Screen(LiveOptions(), texts[:: len(texts) // 500]), time.perf_counter()
    dropped = defaultdict(list)
    for text in texts:
        if objection := screen.objection(text):
            dropped[objection.reason].append(text)
    total, seconds = sum(map(len, dropped.values())), time.perf_counter() - started
    print(f"{name}: {total:,} of {len(texts):,} dropped, in {seconds:.1f} s")
    for reason, some in sorted(dropped.items(), key=lambda pair: -len(pair[1])):
        print(f"  {len(some):>5,} {reason}", *(f"\n          {text}" for text in some if show))


def main(data: Path, *, show: bool) -> None:
    with gzip.open(data / "web_queries.txt.gz", "rt", encoding="utf-8") as file:
        report("web queries", file.read().splitlines(), show=show)
    with gzip.open(data / "packages.tsv.gz", "rt", encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        report("packages", [row["title"] for row in rows], show=show)


if __name__ == "__main__":
    main(Path(sys.argv[1]), show="--show" in sys.argv)
