"""Score a running suggester on the workload's cases: success@10, MRR and empty lists, by kind of case."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen


def over_http(url: str, listed_in: str = "suggestions") -> Callable[[str], list[str]]:
    def suggest(typed: str) -> list[str]:
        with urlopen(url + quote(typed), timeout=10) as reply:
            return [suggestion["text"] for suggestion in json.load(reply)[listed_in]]

    return suggest


def score(suggest: Callable[[str], list[str]], cases: Path) -> str:
    reciprocal_ranks = defaultdict(list)
    empty: Counter[str] = Counter()
    for line in cases.read_text(encoding="utf-8").splitlines()[1:]:
        kind, typed, intended = line.split("\t")
        texts = suggest(typed)[:10]
        reciprocal_ranks[kind].append(1 / (texts.index(intended) + 1) if intended in texts else 0.0)
        empty[kind] += not texts
    return "  ".join(
        f"{kind}: success@10 {100 * sum(map(bool, ranks)) / len(ranks):.1f}, MRR {sum(ranks) / len(ranks):.3f}, "
        f"empty {empty[kind] / len(ranks):.1%}"
        for kind, ranks in reciprocal_ranks.items()
    )
