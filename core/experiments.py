"""Whether a version on trial does better than the live one.

One visitor's searches are alike, so searches are no independent samples. Buckets are, since each visitor is in one.
"""

from collections.abc import Sequence
from math import ceil, inf, sqrt
from statistics import NormalDist
from typing import Literal, NamedTuple

from pydantic import BaseModel

BUCKETS = 100
CONFIDENCE = 0.995  # so high because people look many times, and each look is another chance of a fluke
MIN_SEARCHES = 500  # for each version
MIN_BUCKETS = 5
NO_DIFFERENCE = 0.01  # in the share of searches that came from a suggestion


class Experiment(BaseModel, frozen=True):
    """The buckets below `share` get the version."""

    version: str
    share: int
    started: float
    ended: float | None = None


class Usage(NamedTuple):
    """Totals of some searches."""

    searches: int = 0
    picked: int = 0  # how many came from a suggestion
    positions: float = 0.0  # the sum of theirs
    saved: float = 0.0  # keystrokes


class Interval(BaseModel):
    """An estimate, and the range that the truth is all but sure to lie in."""

    value: float
    low: float | None = None
    high: float | None = None


class Measure(BaseModel):
    """One measure of both versions."""

    live: Interval
    trial: Interval
    difference: Interval


class Comparison(BaseModel):
    """The verdict goes by the share of searches that came from a suggestion."""

    verdict: Literal["too early", "no difference", "live", "trial"]
    searches: dict[str, int]
    measures: dict[str, Measure]
    searches_needed: int = 0  # about how many more a verdict takes, if the difference stays as it is


class _Estimate(NamedTuple):
    value: float
    variance: float
    freedom: float  # its degrees


def compare(live: Sequence[Usage], trial: Sequence[Usage]) -> Comparison:
    """Each `Usage` is one bucket's."""
    measures = {}
    for name, part, whole in (
        ("picked", "picked", "searches"),
        ("position", "positions", "picked"),
        ("saved", "saved", "searches"),
    ):
        before, after = (
            _ratio([(getattr(one, part), getattr(one, whole)) for one in some]) for some in (live, trial)
        )
        difference = _interval(_difference(before, after))
        measures[name] = Measure(live=_interval(before), trial=_interval(after), difference=difference)
    searches = {"live": sum(one.searches for one in live), "trial": sum(one.searches for one in trial)}
    comparison = Comparison(verdict="too early", searches=searches, measures=measures)
    low, high = measures["picked"].difference.low, measures["picked"].difference.high
    if min(searches.values()) >= MIN_SEARCHES and low is not None and high is not None:
        if low > 0 or high < 0:
            comparison.verdict = "trial" if low > 0 else "live"
        elif max(-low, high) < NO_DIFFERENCE:
            comparison.verdict = "no difference"
    if comparison.verdict == "too early":
        comparison.searches_needed = _needed(list(searches.values()), measures["picked"].difference)
    return comparison


def _needed(searches: list[int], difference: Interval) -> int:
    """An interval narrows with the root of the searches. It must come to exclude zero, or any real difference."""
    if not min(searches):
        return sum(max(MIN_SEARCHES - some, 0) for some in searches) or 1
    growth = MIN_SEARCHES / min(searches)
    if difference.high is not None:
        wanted = max(abs(difference.value), NO_DIFFERENCE - abs(difference.value))
        growth = max(growth, ((difference.high - difference.value) / wanted) ** 2)
    return max(ceil(sum(searches) * (growth - 1)), 1)


def _ratio(buckets: Sequence[tuple[float, float]]) -> _Estimate:
    """The delta method: a ratio's variance follows from how far each bucket is from it."""
    filled, total = sum(whole > 0 for _, whole in buckets), sum(whole for _, whole in buckets)
    value = sum(part for part, _ in buckets) / total if total else 0.0
    if filled < MIN_BUCKETS:
        return _Estimate(value, inf, 1)
    squares = sum((part - value * whole) ** 2 for part, whole in buckets)
    return _Estimate(value, squares / total**2 * filled / (filled - 1), filled - 1)


def _difference(before: _Estimate, after: _Estimate) -> _Estimate:
    """Its degrees of freedom are Welch's."""
    variance = before.variance + after.variance
    spread = before.variance**2 / before.freedom + after.variance**2 / after.freedom
    return _Estimate(after.value - before.value, variance, variance**2 / spread if 0 < spread < inf else 1)


def _interval(estimate: _Estimate) -> Interval:
    if estimate.variance == inf:
        return Interval(value=estimate.value)
    # Student's t, by the Cornish-Fisher expansion.
    z, n = NormalDist().inv_cdf((1 + CONFIDENCE) / 2), estimate.freedom
    t = (
        z
        + (z**3 + z) / (4 * n)
        + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * n**2)
        + (3 * z**7 + 19 * z**5) / (384 * n**3)
    )
    margin = t * sqrt(estimate.variance)
    return Interval(value=estimate.value, low=estimate.value - margin, high=estimate.value + margin)
