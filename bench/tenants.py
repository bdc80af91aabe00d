"""A node with 200 busy collections beside a node with one, each allowed 1,024 open files. It needs wrk.

python -m bench.tenants DATA
"""

import random
import resource
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from urllib.parse import quote

import psutil

from bench import tasks
from bench.harness import foretype, foretype_service, replay, report, scratch_engine
from bench.workload import read_misspellings

COLLECTIONS, ROWS, OPEN_FILES, IDLE_SECONDS = 200, 1_000, 1_024, 20
HEADER = "text\tcount\tscope"


def declare(folder: Path, rows: list[dict[str, str]], names: list[str]) -> None:
    """Each has public and private rows, and so as many files as a collection can have."""
    table = [(row["title"], 1, "staff" * (place % 10 == 0)) for place, row in enumerate(rows)]
    source = f'{{ kind = "terms", paths = ["{tasks.write_table(folder / "terms.tsv", HEADER, table)}"] }}'
    (folder / "foretype.toml").write_text(
        "".join(f"[collections.{n}]\nsources = [{source}]\n" for n in names)
    )


def measure(names: list[str], typed: list[str], trace: Path) -> None:
    rng = random.Random(1)
    trace.write_text("".join(f"{rng.choice(names)}/suggest?q={quote(text)}\n" for text in typed))
    with foretype_service() as service:
        report(f"{len(names)} collections", replay(service.url, "/v1/", trace, warm_seconds=30))
        workers = psutil.Process(service.pid).children()
        report("  a worker", f"{service.private_mb():.0f} MB private, {workers[0].num_fds()} open files")
        workers[0].cpu_percent()
        time.sleep(IDLE_SECONDS)
        report("  an idle worker", f"{workers[0].cpu_percent():.1f}% of a core")


def main(data: Path) -> None:
    rows = [dict(row) for row in tasks.products(data) if '"' not in row["title"]][:: 60_000 // ROWS][:ROWS]
    typed = [text for text, _ in tasks.keystrokes(rows, read_misspellings(data / "misspellings.tsv"))]
    names = [f"shop-{number}" for number in range(COLLECTIONS)]
    with scratch_engine(), tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))  # The engine is running already.
        for some in (names[:1], names):
            declare(Path(scratch), rows, some)
            foretype("index")
            measure(some, typed, Path(scratch, "trace.txt"))


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
