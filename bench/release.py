"""Build time and speed beside the last release and Meilisearch. They take turns, and each figure is a median.

python -m bench.release DATA [BUILDS]    # BUILDS is how often each one builds the phrases; 3 by default
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from urllib.parse import quote

from bench import meilisearch, ranking, tasks
from bench.harness import BIN, ROUNDS, Load, foretype_service, middle, replay, report, scratch_engine, timed
from bench.workload import read_misspellings, workload

RELEASE = "73604c7"


def installed_release() -> Path:
    """The folder of its programs. It is installed from this repository's history on first use."""
    folder = Path("build", RELEASE).absolute()
    if not (folder / "venv/bin/foretype").exists():
        folder.mkdir(parents=True, exist_ok=True)
        source = subprocess.run(["git", "archive", RELEASE], check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x"], input=source, cwd=folder, check=True)
        subprocess.run([sys.executable, "-m", "venv", "venv"], cwd=folder, check=True)
        install = [f"{folder}/venv/bin/pip", "install", "--quiet", "--constraint", "requirements.txt", "."]
        subprocess.run(install, cwd=folder, check=True)
    return folder / "venv/bin"


def race(name: str, terms: Path, keystrokes: Path, cases: Path, engine_url: str, builds: int) -> None:
    programs, path = {"release": installed_release(), "now": BIN}, f"/v1/{name}/suggest?q="
    apart = {
        who: {
            "FORETYPE_ENGINE_URL": engine_url,
            "FORETYPE_INDEX_PREFIX": f"{who}-{name}",
            "FORETYPE_HOME": f"{os.environ['FORETYPE_HOME']}/{who}",
        }
        for who in programs
    }
    seconds: dict[str, list[float]] = defaultdict(list)
    loads: dict[str, list[Load]] = defaultdict(list)
    notes: dict[str, str] = {}
    for who in list(programs) * builds:
        seconds[who].append(
            timed([programs[who] / "foretype", "index", "terms", terms, "-c", name], **apart[who])
        )
    with ExitStack() as stack:
        if meilisearch.PROGRAM:
            rows = (line.split("\t") for line in tasks.lines(terms)[1:])
            corpus, started = {text: int(count) for text, count in rows}, time.monotonic()
            peer = stack.enter_context(meilisearch.server(meilisearch.PROGRAM))
            peer_path = meilisearch.load(peer, name, corpus)
            seconds["Meilisearch"].append(time.monotonic() - started)
            notes["Meilisearch"] = ranking.score(ranking.over_http(peer + peer_path, "hits"), cases)
        for turn in range(ROUNDS):
            for who in programs:  # Each has a new service, so that it finds no reply cached.
                with foretype_service(programs[who], **apart[who]) as service:
                    loads[who].append(replay(service.url, path, keystrokes))
                    if not turn:
                        memory = f"{service.private_mb():.0f} MB a worker; "
                        notes[who] = memory + ranking.score(ranking.over_http(service.url + path), cases)
            if meilisearch.PROGRAM:
                loads["Meilisearch"].append(replay(peer, peer_path, keystrokes, warm_seconds=3))
    for who, some in loads.items():
        rate, build = middle(loads["now"]).per_second / middle(some).per_second, median(seconds[who])
        report(f"{name}: {who}", middle(some), f" built in {build:.0f} s")
        report("  all runs", *(f"{one.per_second:,.0f}/s ({one.p99_ms:.1f} ms)" for one in some))
        report(
            "  now, against it",
            f"{rate:.2f}x the rate, {median(seconds['now']) / build:.2f}x the time to build",
        )
        report(" ", notes[who])


def main(data: Path, builds: int) -> None:
    with scratch_engine() as url, tempfile.TemporaryDirectory() as scratch:
        wrong, folder = read_misspellings(data / "misspellings.tsv"), Path(scratch)
        corpus, cases = tasks.catalogue(data, wrong)
        typed = tasks.keystrokes(tasks.products(data), wrong)
        (folder / "typed.txt").write_text("".join(f"{quote(text)}\n" for text, _ in typed))
        terms = tasks.write_table(folder / "terms.tsv", "text\tcount", list(corpus.items()))
        listed = tasks.write_table(folder / "cases.tsv", "kind\ttyped\tintended", cases)
        race("catalogue", terms, folder / "typed.txt", listed, url, ROUNDS)
        folder = workload(data)
        race("phrases", folder / "phrases.tsv", folder / "keystrokes.txt", folder / "cases.tsv", url, builds)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else ROUNDS)
