"""Build time and speed beside the first release, in one run. The two take turns, and each figure is a median.

python -m bench.release DATA [BUILDS]    # BUILDS is how often each one builds; 3 by default
"""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median

from bench.harness import BIN, ROUNDS, SUGGEST, Load, foretype_service, replay, report, scratch_engine, timed
from bench.workload import workload

RELEASE = "407c219"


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


def main(data: Path, builds: int) -> None:
    folder, programs = workload(data), {"release": installed_release(), "now": BIN}
    seconds: dict[str, list[float]] = {name: [] for name in programs}
    loads: dict[str, list[Load]] = {name: [] for name in programs}
    with scratch_engine() as url:
        home = os.environ["FORETYPE_HOME"]
        apart = {
            name: {
                "FORETYPE_ENGINE_URL": url,
                "FORETYPE_INDEX_PREFIX": name,
                "FORETYPE_HOME": f"{home}/{name}",
            }
            for name in programs
        }
        for name in list(programs) * builds:
            build: list[str | Path] = [programs[name] / "foretype", "index", "terms", folder / "phrases.tsv"]
            seconds[name].append(timed(build, **apart[name]))
        for name in list(programs) * ROUNDS:
            with foretype_service(programs[name], **apart[name]) as service:
                loads[name].append(replay(service.url, SUGGEST, folder / "keystrokes.txt"))
                report(name, loads[name][-1], f" {service.private_mb():.0f} MB a worker")
    for label, figures in (
        ("seconds to build", seconds),
        ("requests a second", {name: [one.per_second for one in loads[name]] for name in programs}),
        ("p99 in ms", {name: [one.p99_ms for one in loads[name]] for name in programs}),
    ):
        before, now = median(figures["release"]), median(figures["now"])
        report(label, f"{now:,.1f}, against the release's {before:,.1f} ({now / before:.2f}x)")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else ROUNDS)
