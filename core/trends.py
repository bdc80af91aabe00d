"""Which queries are trending: those that far more people search for now than usual."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, takewhile
from math import log
from typing import NamedTuple

from pydantic import BaseModel

from core.text.folding import identity

WINDOW_SECONDS = 15 * 60
BASELINE_SECONDS = 24 * 3600
SPIKE = 3.0  # how many times the usual number of people make a trend
MAX_TRENDS = 1_000
_WENT_ON = 0.8
_STEADY = 10  # added to both sides of a ratio of traffic, so that a quiet site's noise means nothing


class Trend(BaseModel, frozen=True):
    """A query that far more people search for now than usual."""

    text: str
    share: float  # the logarithm of its share of the window's searches


class Trends(BaseModel, frozen=True):
    """A collection's trends, as the engine stores them."""

    trends: tuple[Trend, ...] = ()  # the most searched first
    shares: dict[str, float] = {}  # each one's share of the searches, not rounded, for operators
    expires: float = 0.0  # so that they end even if nobody is left to update them

    def current(self, now: float) -> tuple[Trend, ...]:
        return self.trends if now < self.expires else ()


class Candidate(NamedTuple):
    """A query that enough people searched for lately, and that may be a trend."""

    text: str
    people: int  # in the window
    searches: int  # in the window
    usual: float  # searches in an average window of the baseline
    clickers: int = 0  # people in the window who clicked on it, and so may never have typed it


class Traffic(NamedTuple):
    """All searches in the window, and in an average window of the baseline."""

    now: int
    usual: float


def _finished(candidates: Sequence[Candidate]) -> Iterator[Candidate]:
    """Leave out a half-typed word, from which about as many people went on to a longer text."""
    named = sorted((identity(one.text), one) for one in candidates)
    for place, (name, one) in enumerate(named):
        longer = takewhile(lambda other: other[0].startswith(name), islice(named, place + 1, None))  # noqa: B023
        if not any(
            text[len(name) :][:1].isalpha() and other.people >= _WENT_ON * one.people
            for text, other in longer
        ):
            yield one


def spikes(
    candidates: Sequence[Candidate], traffic: Traffic, share_in_version: Callable[[str], float]
) -> Iterator[Trend]:
    """A query's baseline is its own past, or its weight in the version, which is all that a new site has."""
    for text, people, searches, usual, _ in sorted(
        _finished(candidates), key=lambda one: (-one.people, one.text)
    ):
        busier = (traffic.now - searches + _STEADY) / (traffic.usual - usual + _STEADY)
        expected = max(usual * max(busier, 1), share_in_version(text) * traffic.now)
        if people >= SPIKE * expected:
            # Rounded, since each change ends some cached replies.
            yield Trend(text=text, share=round(2 * log(people / traffic.now)) / 2)
