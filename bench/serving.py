"""Build time, speed and ranking beside the plain service, or else the named parts, each beside its own baseline.

python -m bench.serving DATA [meilisearch] [peers] [tokens] [overlays] [events] [changes]    # or `all`
"""

import sys
from pathlib import Path

from bench import changes, live, paced, peers, ranking
from bench.harness import (
    BIN,
    HERE,
    SUGGEST,
    Load,
    foretype_service,
    plain_service,
    replay,
    report,
    scratch_engine,
    timed,
)
from bench.workload import workload

PARTS = {
    "changes": changes.changes,
    "meilisearch": peers.beside_meilisearch,
    "peers": peers.peers,
    "tokens": live.tokens,
    "overlays": live.overlays,
    "events": live.events,
}


def measure(name: str, url: str, path: str, folder: Path, warm_seconds: int) -> Load:
    load = replay(url, path, folder / "keystrokes.txt", warm_seconds=warm_seconds)
    report(name, load)
    report("  at a fixed rate", paced.paced(paced.over_http(url, path), folder / "keystrokes.txt"))
    report("  ranking", ranking.score(ranking.over_http(url + path), folder / "cases.tsv"))
    return load


def beside_the_plain_service(folder: Path, build: float) -> None:
    load = timed([sys.executable, HERE / "plain_service.py", folder / "phrases.tsv"])
    report("\nbuild", f"Foretype {build:.0f} s, plain {load:.0f} s ({build / load:.1f}x)")
    with plain_service() as url:  # The engine needs about a minute to compile its search path.
        plain = measure("plain service", url, "/suggest?q=", folder, warm_seconds=60)
    with foretype_service() as service:
        ours = measure("Foretype", service.url, SUGGEST, folder, warm_seconds=10)
        total = service.metric("foretype_answers_total")
        shares = {
            one: service.metric("foretype_answers_total", layer=one) for one in ("cache", "table", "engine")
        }
        shares["degraded"] = service.metric("foretype_degraded_total")
        report("  replies", ", ".join(f"{name} {count / total:.2%}" for name, count in shares.items()))
    report(
        "  against the plain service",
        f"{ours.per_second / plain.per_second:.1f}x the requests a second,",
        f"{ours.p99_ms / plain.p99_ms:.2f}x the p99",
    )


def main(data: Path, parts: list[str]) -> None:
    if set(parts) - {"all", *PARTS}:
        sys.exit(__doc__)
    folder = workload(data)
    with scratch_engine():
        # Foretype goes first, so that the baseline is the one to get a warm JVM.
        build = timed([BIN / "foretype", "index", "terms", folder / "phrases.tsv"])
        if not parts or {"all", "peers"} & set(parts):
            beside_the_plain_service(folder, build)
        for name, part in PARTS.items():
            if name in parts or "all" in parts:
                part(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
