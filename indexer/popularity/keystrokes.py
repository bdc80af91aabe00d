"""Fragments in a log that has counts but no users, and was written at every keystroke.

There each text's count includes everyone who typed on through it, so those are taken off again.
"""

from collections import defaultdict
from collections.abc import Mapping

_MIN_CHARS = 4
_SHARE = 0.7  # In a log of submitted searches, few texts are there again with one letter less.
_NOISE = 0.05


def finished_shares(weights: Mapping[str, float]) -> dict[str, float]:
    """For each text that people typed on from, the share who stopped at it. Empty for other logs."""
    longer = [name for name in weights if len(name) >= _MIN_CHARS]
    chained = sum(weights.get(name[:-1].rstrip(), 0) >= weights[name] * (1 - _NOISE) for name in longer)
    if len(longer) < _MIN_CHARS or chained < _SHARE * len(longer):
        return {}
    went_on: dict[str, float] = defaultdict(float)
    for name, weight in weights.items():
        went_on[name[:-1].rstrip()] += weight
    shares = {name: 1 - went_on[name] / weights[name] for name in went_on if weights.get(name)}
    return {name: share if share > _NOISE else 0.0 for name, share in shares.items()}
