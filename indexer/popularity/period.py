"""Which days of a log count. They run back from its newest data, whatever the clock says."""

from collections.abc import Mapping
from datetime import date, timedelta
from itertools import pairwise
from statistics import median
from typing import NamedTuple

DEFAULT_WINDOW = 365
MONTHLY_WINDOW = 5 * 365  # A log kept by month has only twelve points a year.
_STRAY_GAP = 7


class Period(NamedTuple):
    """The days of a log that count."""

    oldest: int  # in days since 1970
    newest: int
    strays: int  # rows that are dated after `newest`, and count as that day's


def period_of(rows_by_day: Mapping[int, int], window: float | None) -> Period:
    """A few rows far ahead of all the others are a wrong clock, and must not move the window."""
    days = sorted(rows_by_day, reverse=True) or [0]
    total = sum(rows_by_day.values())
    gaps = [later - earlier for later, earlier in pairwise(days)]
    newest, strays, later_rows = days[0], 0, 0
    for i, gap in enumerate(gaps):
        later_rows += rows_by_day[days[i]]
        if later_rows > max(total / 100, total > 3):
            break
        if gap > max(_STRAY_GAP, 3 * median(gaps[i + 1 :] or [0])):
            newest, strays = days[i + 1], later_rows
    if window is None:
        monthly = len(gaps) > 1 and 28 <= median(gaps) <= 31
        window = MONTHLY_WINDOW if monthly else DEFAULT_WINDOW
    return Period(newest - int(min(max(window, 1), 1e7)) + 1, newest, strays)


def day_name(day: int) -> str:
    return str(date(1970, 1, 1) + timedelta(max(min(day, 2_900_000), -700_000)))
