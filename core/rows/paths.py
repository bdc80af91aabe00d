"""Column names like `a.b`, which reach into JSON objects."""

from collections.abc import Sequence
from typing import Any


def values_at(value: Any, steps: Sequence[str]) -> list[Any]:
    """Every value at the end of the path, which goes through each element of a list."""
    if isinstance(value, list):
        return [found for element in value for found in values_at(element, steps)]
    if not steps:
        return [] if value in (None, "") else [value]
    return values_at(value.get(steps[0]), steps[1:]) if isinstance(value, dict) else []


def ends_early(value: Any, steps: Sequence[str]) -> bool:
    """Whether a text or a number stands where the path needs an object."""
    if not steps or value in (None, ""):
        return False
    if isinstance(value, list):
        return any(ends_early(element, steps) for element in value)
    return ends_early(value.get(steps[0]), steps[1:]) if isinstance(value, dict) else True
