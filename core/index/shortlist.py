"""A few texts in memory, such as the trends or one user's history."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from core.index.keys import inner_keys, text_key, text_keys
from core.text.folding import Folded
from core.text.forms import own_words


class Shortlist:
    """Finds the texts that start with a typed one, or hold it from a later word on."""

    def __init__(self, texts: Sequence[str], picks: Sequence[str] = ()) -> None:
        """`picks` says for each text which entry was picked, if any was."""
        self.texts, self.picks, found = texts, picks or [""] * len(texts), []
        for place, text in enumerate(texts):
            folded = Folded(text)
            found += [(key, False, place) for key in text_keys("", text)]
            found += [(key, True, place) for key in inner_keys("", folded, own_words(folded))]
        found.sort()
        self._keys = [key for key, _, _ in found]
        self._hits = [(inner, place) for _, inner, place in found]

    def has_match(self, folded: str) -> bool:
        keys = self._keys
        if not keys:
            return False
        first = bisect_left(keys, key := text_key("", folded))
        return first < len(keys) and keys[first].startswith(key)

    def matching(self, folded: str) -> Iterator[tuple[int, bool]]:
        """The place of each match, and whether it is an inner one. Prefix matches come first."""
        key, seen = text_key("", folded), set()
        first, last = bisect_left(self._keys, key), bisect_left(self._keys, key + "\U0010ffff")
        for inner, place in sorted(self._hits[first:last]):
            if place not in seen:
                seen.add(place)
                yield place, inner
