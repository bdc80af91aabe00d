"""A request's filters. Each is a value of a facet such as `category:cases`, its negation, or a comparison."""

import re
import struct
from collections.abc import Collection, Iterator

from core.index.entries import Entry
from core.index.names import facet_name

Filters = tuple[tuple[str, ...], ...]  # An entry needs one of each. A negation or a comparison stands alone.

NOT = "-"
_NUMBER = "NUMBER"  # a reserved facet
_LAST = "~"  # sorts after any digit of a key
_UNIT = r"(?:[^\w\s.,-]|[a-z]{3}(?= ))?"
_AMOUNT = re.compile(
    rf"(?i){_UNIT}\s?(-?\d(?:[\d.,]|[\s'](?=\d{{3}})){{0,20}})\s?(?:[^\w\s]|[a-z]{{1,3}})?"
).fullmatch
_DECIMAL_COMMA = re.compile(r"-?[\d.]+,\d\d?").fullmatch

comparison_in = re.compile(r"([^:<>]+?) ?([<>]=?) ?(-?\d{1,20}(?:\.\d{1,20})?)").fullmatch


def number_keys(entry: Entry) -> Iterator[str]:
    """For each facet and published column that holds a number. They sort as the numbers do."""
    pairs = [one.partition(":")[::2] for one in entry.facets if not one[0].isupper()]
    pairs += ((facet_name(name), str(cell)) for name, cell in (entry.data or {}).items())
    for name, cell in pairs:
        if (number := _number_in(cell)) is not None:
            yield _key(name, number)


def key_range(comparison: re.Match[str]) -> tuple[str, str]:
    """The keys that meet it lie from the first up to, but not at, the second."""
    name, sign, number = comparison.groups()
    start, key = f"{_NUMBER}:{name}:", _key(name, float(number))
    bound = key + _LAST if sign in ("<=", ">") else key
    return (start, bound) if sign[0] == "<" else (bound, start + _LAST)


def meets(entry: Entry, filters: Filters) -> bool:
    """For an entry that is in no segment."""
    return all(_meets(entry, alternatives) for alternatives in filters)


def about_products(filters: Filters) -> Filters:
    """All but those on the kind, which are about the suggestion and not about what it leads to."""
    return tuple(one for one in filters if not one[0].lstrip(NOT).startswith("kind:"))


def _meets(entry: Entry, alternatives: Collection[str]) -> bool:
    first = min(alternatives)
    if first.startswith(NOT):
        return not _meets(entry, [first[1:]])
    if comparison := comparison_in(first):
        low, high = key_range(comparison)
        return any(low <= key < high for key in number_keys(entry))
    return any(one in alternatives for one in entry.facets)


def _number_in(cell: str) -> float | None:
    """`12`, `$1,299.00`, `1 299,50 €` and `EUR 4.00` all hold one."""
    if not (amount := _AMOUNT(cell)):
        return None
    digits = re.sub(r"[\s']", "", amount[1])
    digits = digits.replace(".", "").replace(",", ".") if _DECIMAL_COMMA(digits) else digits.replace(",", "")
    try:
        return float(digits)
    except ValueError:
        return None


def _key(name: str, number: float) -> str:
    [bits] = struct.unpack(">q", struct.pack(">d", number + 0.0))
    return f"{_NUMBER}:{name}:{~bits if bits < 0 else bits + (1 << 63):016x}"
