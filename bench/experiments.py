"""How often an experiment names a winner, on simulated visitors whom an operator looks at again and again.

python -m bench.experiments
"""

import random
from collections import Counter

from core.experiments import BUCKETS, Usage, compare

PICKING = 0.4  # the share of searches that come from a suggestion, under the live version


def first_verdict(rng: random.Random, gain: float, share: int, visitors: int, looks: int) -> str:
    """Visitors differ in how often they search and how much they like suggestions, so their searches are alike."""
    searches, picked = [0] * BUCKETS, [0] * BUCKETS
    for _ in range(looks):
        for _ in range(visitors // looks):
            bucket = rng.randrange(BUCKETS)
            mean = PICKING + gain * (bucket < share)
            liking, times = rng.betavariate(2 * mean, 2 * (1 - mean)), min(int(rng.paretovariate(1.3)), 50)
            searches[bucket] += times
            picked[bucket] += sum(rng.random() < liking for _ in range(times))
        usage = [Usage(*pair) for pair in zip(searches, picked, strict=True)]
        if (verdict := compare(usage[share:], usage[:share]).verdict) != "too early":
            return verdict
    return "too early"


def main() -> None:
    rng, runs, visitors, looks = random.Random(1), 400, 20_000, 10
    print(f"{runs} experiments each, of {visitors:,} visitors, stopped at the first verdict of {looks} looks")
    for share in (50, 10):
        for gain in (0.0, 0.03, 0.05):
            verdicts = Counter(first_verdict(rng, gain, share, visitors, looks) for _ in range(runs))
            shares = ", ".join(f"{verdict} {times / runs:.1%}" for verdict, times in verdicts.most_common())
            print(f"a share of {share}%, and {gain * 100:.0f} points better: {shares}")


if __name__ == "__main__":
    main()
