"""1,000,000 and 10,000,000 terms in one run: build, memory, speed, restart and a version switch.

python -m bench.scale DATA [MILLIONS...]
"""

import os
import random
import sys
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import closing, suppress
from itertools import cycle, islice
from pathlib import Path
from urllib.request import urlopen

import psutil

from bench.harness import BIN, SUGGEST, foretype, foretype_service, replay, report, scratch_engine
from bench.workload import workload
from core.settings import load_settings
from engine import finishing, indices
from engine.connection import connect
from engine.stores.versions import Versions


def write_terms(phrases: Path, target: Path, millions: int) -> None:
    """The phrases, and rarer ones of the same lengths in which the last word is another."""
    rows = [line.split("\t") for line in phrases.read_text().splitlines()[1:]]
    words = defaultdict(list)
    for text, _ in rows:
        if " " not in text:
            words[len(text)].append(text)
    rng = random.Random(1)
    with target.open("w") as file:
        file.write("text\tcount\n")
        file.writelines(f"{text}\t{count}\n" for text, count in rows)
        longer = [text.rpartition(" ") for text, _ in rows if " " in text]
        for start, _, last in islice(cycle(longer), (millions - 1) * len(rows)):
            file.write(f"{start} {rng.choice(words[min(max(len(last), 4), 12)])}\t{rng.random():.4f}\n")


def build(terms: Path) -> tuple[float, float]:
    """Seconds, and the peak memory in GB of the indexer and its pool together."""
    started, peak = time.monotonic(), 0
    indexer = psutil.Popen([BIN / "foretype", "index", "terms", terms])
    while indexer.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(one.memory_info().rss for one in (indexer, *indexer.children())))
        time.sleep(0.25)
    if indexer.wait():
        sys.exit("The build failed.")
    return time.monotonic() - started, peak / 1e9


def switch_to_a_copy(url: str, keystrokes: Path) -> list[float]:
    """The p99 of each 10 s until every worker has downloaded and loaded the new version."""
    with closing(connect(load_settings())) as engine:
        versions = Versions(engine, "default")
        index = versions.get().index
        engine.request("PUT", f"/{index}/_block/write")
        engine.request("POST", f"/{index}/_clone/{index}-copy")
        indices.replicate(engine, f"{index}-copy", 0)
        finishing.warm(engine, f"{index}-copy")
        threading.Timer(2, versions.promote, [f"{versions.get().name}-copy"]).start()
        p99s = []
        while not all("-copy" in _body(url) for _ in range(16)):
            p99s.append(replay(url, SUGGEST, keystrokes, warm_seconds=1).p99_ms)
        return p99s


def _body(url: str) -> str:
    with urlopen(f"{url}/v1/default/suggest?q=a") as reply:
        return str(reply.read())


def main(data: Path, sizes: list[int]) -> None:
    folder = workload(data)
    keystrokes = folder / "keystrokes.txt"
    for millions in sizes:
        with scratch_engine(), tempfile.TemporaryDirectory() as scratch:
            write_terms(folder / "phrases.tsv", terms := Path(scratch, "terms.tsv"), millions)
            report(f"{millions},000,000 terms", "built in {:.0f} s, with {:.2f} GB".format(*build(terms)))
            foretype("suggest", "a")  # which fetches the disk copy
            files = Path(os.environ["FORETYPE_HOME"], "versions").glob("*/*")
            report("  on a node's disk", f"{sum(file.stat().st_size for file in files) / 1e6:,.0f} MB")
            started = time.monotonic()
            with foretype_service() as service:
                report("  ready from the disk copy", f"{time.monotonic() - started:.1f} s")
                report("  speed", replay(service.url, SUGGEST, keystrokes))
                report("  a worker's private memory", f"{service.private_mb():.0f} MB")
                report(
                    "  p99 during a version switch",
                    *(f"{ms:.1f} ms" for ms in switch_to_a_copy(service.url, keystrokes)),
                )
                report("  degraded replies", f"{service.metric('foretype_degraded_total'):.0f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(size) for size in sys.argv[2:]] or [1, 10])
