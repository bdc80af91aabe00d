"""How unlikely it is that someone who meant one word typed another."""

from collections.abc import Iterator
from itertools import permutations

from rapidfuzz.distance import OSA, Prefix

from core.policy import COSTS, GUESSING
from typo.layouts import NEIGHBOURING_KEYS

# Spellings of one sound, or of sounds that people confuse. Any member may stand for any other.
_SOUND_GROUPS = [
    "a e i o u", "i y", "c k q", "c s", "s z", "g j", "m n", "d t", "b p", "b v", "f v", "v w", "l r", "u w",
    "f ph", "f gh", "x ks", "x cs", "x cc", "sh ti", "sh ci", "sh ch", "ti si ci", "oo u", "ee i", "ea i",
    "а о", "е и я", "е э", "и ы", "и й", "ь ъ", "б п", "в ф", "г к", "д т", "ж ш", "з с", "ш щ", "ц тс",
]  # fmt: skip
_SOUND_ALIKE = frozenset(pair for group in _SOUND_GROUPS for pair in permutations(group.split(), 2))
_QUIET = frozenset("aeiouhьъ")  # letters that slip into a word without changing its sound much


def word_budget(length: int) -> float:
    return GUESSING.word_budgets[min(length, len(GUESSING.word_budgets) - 1)]


def slip_cost(typed: str, meant: str) -> float:
    """The cheapest way to explain the difference in the fewest edits."""
    return COSTS.slip + _edits_cost(typed, meant, OSA.distance(typed, meant)) if typed != meant else 0.0


def _edits_cost(typed: str, meant: str, distance: int) -> float:
    at = Prefix.similarity(typed, meant)
    best = distance * COSTS.other_letter
    for cost, drop, add in _edits(typed, meant, at):
        mended = meant[: at + add] + typed[at + drop :]
        if mended == meant:
            best = min(best, cost)
        elif cost < best and (left := OSA.distance(mended, meant)) < distance:
            best = min(best, cost + _edits_cost(mended, meant, left))
    return best if at else best + COSTS.first_letter


def _edits(typed: str, meant: str, at: int) -> Iterator[tuple[float, int, int]]:
    """The edits that apply at the first difference: cost, letters dropped and letters added."""
    before, got, wanted = typed[at - 1 : at], typed[at : at + 1], meant[at : at + 1]
    got_two, wanted_two = typed[at : at + 2], meant[at : at + 2]
    if wanted:
        yield (COSTS.doubled_letter if wanted == before else COSTS.missing_letter), 0, 1
    if got:
        yield _extra_cost(before, got, got_two[1:]), 1, 0
    if got and wanted:
        yield _replacement_cost(got, wanted), 1, 1
        if got_two == wanted_two[::-1]:
            yield COSTS.swap, 2, 2
        for pair in ((got_two, wanted), (got, wanted_two), (got_two, wanted_two)):
            if pair in _SOUND_ALIKE:
                yield COSTS.sound_alike, len(pair[0]), len(pair[1])


def _extra_cost(before: str, extra: str, after: str) -> float:
    if extra == before:
        return COSTS.doubled_letter
    if extra in _QUIET or before + extra in NEIGHBOURING_KEYS or extra + after in NEIGHBOURING_KEYS:
        return COSTS.neighbouring_key
    return COSTS.extra_letter


def _replacement_cost(got: str, wanted: str) -> float:
    if (got, wanted) in _SOUND_ALIKE:
        return COSTS.sound_alike
    return COSTS.neighbouring_key if got + wanted in NEIGHBOURING_KEYS else COSTS.other_letter
