"""Searches that nobody has made yet, with composing and without.

python -m bench.composing DATA
"""

import json
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote

from bench import ranking, tasks
from bench.harness import SUGGEST, foretype, foretype_service, replay, report, scratch_engine
from bench.logs import LOGS, split_log

SETTINGS = {"composing": [], "not composing": ["--no-compose"]}


def web_queries(data: Path, folder: Path) -> None:
    earlier, listed = tasks.log(data)
    log = tasks.write_table(
        folder / "log.tsv", "query\tuser", [(query, n) for n, query in enumerate(earlier, 1)]
    )
    cases = tasks.write_table(folder / "cases.tsv", "kind\ttyped\tintended", listed)
    later = tasks.lines(data / "web_queries.txt.gz")[len(earlier) :]
    typed = (f"{quote(query[:end])}\n" for query in later for end in range(1, len(query) + 1))
    (folder / "typed.txt").write_text("".join(typed))
    for label, flags in SETTINGS.items():
        foretype("index", "searches", log, "--force", *flags)
        with foretype_service() as service:
            report(f"web queries, {label}", ranking.score(ranking.over_http(service.url + SUGGEST), cases))
            report("  keystrokes", replay(service.url, SUGGEST, folder / "typed.txt"))
            report("  a worker's private memory", f"{service.private_mb():.0f} MB")


def evaluated(data: Path, folder: Path) -> None:
    for name, columns in LOGS.items():
        earlier, later = split_log(data / name, columns, folder)
        for label, flags in SETTINGS.items():
            foretype("index", "searches", earlier, "--aggregated", "--force", *flags)
            [scores] = json.loads(foretype("evaluate", later, "--aggregated", "--json")).values()
            for kind, score in {
                "all": scores[-1],
                "seen": scores[-1]["seen"],
                "unseen": scores[-1]["unseen"],
            }.items():
                report(
                    f"{name}, {label}: {kind}",
                    f"{score['share']:4.0%} of searches, MRR {score['mrr']:.3f}, empty {score['empty']:.1%},",
                    f"keystrokes saved {score['keystrokes_saved']:.1%}",
                )


def main(data: Path) -> None:
    with scratch_engine(), tempfile.TemporaryDirectory() as scratch:
        web_queries(data, Path(scratch))
        evaluated(data, Path(scratch))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
