"""A few texts in memory, matched as a version's entries are."""

from bisect import bisect_left
from collections.abc import Sequence

from core.index.keys import entry_keys, make_key


class Shortlist:
    def __init__(self, texts: Sequence[str]) -> None:
        found = sorted(
            (key, inner, place)
            for place, text in enumerate(texts)
            for inner, keys in zip((False, True), entry_keys("", text)[:2], strict=True)
            for key in keys
        )
        self._keys = [key for key, _, _ in found]
        self._hits = [(inner, place) for _, inner, place in found]

    def matching(self, folded: str, limit: int) -> dict[int, bool]:
        """The place of each match, and whether it is an inner one. Prefix matches come first."""
        key = make_key("", folded)
        first = bisect_left(self._keys, key)
        matches: dict[int, bool] = {}
        if first < len(self._keys) and self._keys[first].startswith(key):
            for inner, place in sorted(
                self._hits[first : bisect_left(self._keys, key + "\U0010ffff", first)]
            ):
                if len(matches) == limit:
                    break
                matches.setdefault(place, inner)
        return matches
