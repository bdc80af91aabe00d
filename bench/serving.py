"""Build time, speed and ranking, beside the plain service: python -m bench.serving DATA"""

import sys
from pathlib import Path

from bench.harness import BIN, HERE, foretype_service, plain_service, replay, scratch_engine, timed
from bench.ranking import score
from bench.workload import workload


def main(data: Path) -> None:
    folder = workload(data)
    phrases, keystrokes, cases = folder / "phrases.tsv", folder / "keystrokes.txt", folder / "cases.tsv"
    with scratch_engine():
        # Foretype goes first, so that the baseline is the one to get a warm JVM.
        build = timed([BIN / "foretype", "index", "terms", phrases])
        load = timed([sys.executable, HERE / "plain_service.py", phrases])
        with plain_service() as url:
            # The engine needs about this long to compile its search path.
            plain = replay(url, "/suggest?q=", keystrokes, warm_seconds=60)
            plain_ranking = score(f"{url}/suggest?q=", cases)
        with foretype_service() as url:
            ours = replay(url, "/v1/default/suggest?q=", keystrokes)
            our_ranking = score(f"{url}/v1/default/suggest?q=", cases)
    print(f"\nplain     built in {load:4.0f} s {plain}\n          {plain_ranking}")
    print(f"foretype  built in {build:4.0f} s {ours}\n          {our_ranking}")
    print(
        f"Foretype: {ours.per_second / plain.per_second:.1f}x the requests a second, "
        f"{ours.p99_ms / plain.p99_ms:.2f}x the p99, {build / load:.1f}x the build time"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
