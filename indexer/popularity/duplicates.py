"""Near-duplicate searches, so that a list shows each search once."""

from collections import defaultdict
from collections.abc import Sequence
from math import exp
from operator import attrgetter
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from core.index.spelling import INDEXED_LETTERS
from core.text.folding import fold
from core.text.languages import LATIN, english_words, frequencies, stop_words
from core.text.variants import singular_keys
from typo.slips import near_keys, slip_cost

# A misspelling must be rarer than the search that it misses: by this much, and more for a less likely slip.
_LEAST_RATIO = 2
_FREE_SLIP = 5.0
_NO_WORD = 1.0  # added to the slip's cost if no dictionary has the other word either
_SHORTEST_MISSPELLING = 5
_SHORTEST_WITH_TWO_SLIPS = 10
_MAX_BUCKET = 200  # It bounds a look-up.


class Leader(NamedTuple):
    """The most popular form of a search."""

    text: str
    weight: float


class Duplicates:
    """Takes one scope's searches, the most popular first, and says which earlier one each repeats.

    Only searches that passed the threshold come here, so a rare one can neither pass by it nor move a weight.
    """

    def __init__(self, language: str) -> None:
        self._languages = sorted({"en", language})
        self._stop_words = stop_words(language)
        self._leaders: dict[int, Leader] = {}  # by the hash of each of its keys
        # The words so far: those that misspell none, the others with what they may mean, and a SymSpell index.
        self._sound: set[str] = set()
        self._doubted: dict[str, list[str]] = {}
        self._near: dict[int, list[str]] = defaultdict(list)

    def leader_of(self, name: str, own: Leader, *, may_lead: bool) -> Leader | None:
        """The earlier search that this one repeats. If there is none, it leads its later forms."""
        keys = self._keys(name)
        other_form, meant = self._other_form(keys), self._meant(name, own.weight)
        # Another form passes its keys on, so that `virus corona` reaches `coronavirus`.
        if other_form or (may_lead and not meant):
            for key in keys:
                self._leaders.setdefault(key, other_form or own)
        return other_form or meant

    def _keys(self, name: str) -> list[int]:
        keys = singular_keys(name, self._languages)
        # With a word such as `to`, another order is another search.
        if " " in name and self._stop_words.isdisjoint(name.split()):
            return [hash((key[0], *sorted(key[1:]))) for key in keys]
        return list(map(hash, keys))

    def _other_form(self, keys: Sequence[int]) -> Leader | None:
        """The earlier search that differs only in spacing, punctuation, plural or word order."""
        for key in keys:
            if key in self._leaders:
                return self._leaders[key]
        return None

    def _meant(self, name: str, weight: float) -> Leader | None:
        """The earlier search that it misspells."""
        if self._sound.issuperset(words := name.split()):
            return None
        leaders = []
        for at, word in enumerate(words):
            for other in self._corrections(word):
                leader = self._other_form(self._keys(" ".join([*words[:at], other, *words[at + 1 :]])))
                cost = slip_cost(fold(word), fold(other)) + (not _is_a_word(other)) * _NO_WORD
                if leader and leader.weight >= max(exp(cost - _FREE_SLIP), _LEAST_RATIO) * weight:
                    leaders.append(leader)
        return max(leaders, key=attrgetter("weight"), default=None)

    def _corrections(self, word: str) -> list[str]:
        """The words that it may misspell, among those of the searches before its first."""
        if word not in self._sound and word not in self._doubted:
            near = self._nearest(word) if len(word) >= _SHORTEST_MISSPELLING and word.isalpha() else []
            if near:
                self._doubted[word] = near
            else:
                self._sound.add(word)
        return self._doubted.get(word, [])

    def _nearest(self, word: str) -> list[str]:
        folded, slips = fold(word), _slips(word)
        buckets = [self._near[key] for key in near_keys(folded[:INDEXED_LETTERS], slips)]
        # Only the languages in Latin letters have dictionaries here.
        near = sorted(set().union(*buckets)) if folded.isascii() and not _is_a_word(word) else []
        for bucket in buckets:
            if len(bucket) < _MAX_BUCKET:
                bucket.append(word)
        found = process.extract(
            folded, list(map(fold, near)), scorer=OSA.distance, score_cutoff=slips, limit=None
        )
        return [near[at] for _, _, at in found]


def _slips(word: str) -> int:
    return 2 if len(word) >= _SHORTEST_WITH_TWO_SLIPS else 1


def _is_a_word(word: str) -> bool:
    return word in english_words() or any(word in frequencies(language) for language in LATIN)
