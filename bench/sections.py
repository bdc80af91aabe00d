"""What four sections cost beside one.

python -m bench.sections DATA
"""

import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from urllib.parse import quote

from bench import tasks
from bench.harness import ROUNDS, Load, foretype, foretype_service, middle, replay, report, scratch_engine
from bench.workload import read_misspellings

SOURCES = """[collections.default]
compose = false
sources = [
  {{ kind = "terms", paths = ["{products}"], entry_kind = "product", facets = ["category"], catalogue = true }},
  {{ kind = "terms", paths = ["{products}"], entry_kind = "category", columns = {{ text = "category" }} }},
  {{ kind = "searches", paths = ["log.tsv"], aggregated = true }},
]"""
ONE = "&section=default:product:5"
SECTIONS = {
    "one section": ONE,
    "four sections": f"&section=default:search:4&section=default:category:2{ONE}{ONE}&filter=category:libs",
}


def main(data: Path) -> None:
    """The log has the catalogue's first 10,000 searches, and the keystrokes are those of the others."""
    typed = [
        text
        for text, _ in tasks.keystrokes(tasks.products(data), read_misspellings(data / "misspellings.tsv"))
    ]
    ends = [at for at in range(1, len(typed)) if len(typed[at]) == 1][:10_000]
    with scratch_engine(), tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        tasks.write_table(Path("log.tsv"), "query\tusers", [(typed[at - 1], 3) for at in ends])
        Path("foretype.toml").write_text(SOURCES.format(products=data / "packages.tsv.gz"))
        (trace := Path("typed.txt")).write_text("".join(f"{quote(text)}\n" for text in typed[ends[-1] :]))
        foretype("index")
        loads: dict[str, list[Load]] = {label: [] for label in SECTIONS}
        for label in list(SECTIONS) * ROUNDS:
            with foretype_service() as service:
                loads[label].append(replay(service.url, "/v1/suggest?q=", trace, ending=SECTIONS[label]))
        for label, some in loads.items():
            cost = middle(loads["one section"]).per_second / middle(some).per_second
            report(label, middle(some), f" {cost:.1f}x the cost")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
