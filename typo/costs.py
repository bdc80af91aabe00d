"""How unlikely it is that someone who meant one word typed another."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from math import log

from rapidfuzz.distance import OSA, Prefix

from typo.layouts import NEIGHBOURING_KEYS


@dataclass(frozen=True)
class Spelling:
    """The part of the ranking profile that is about single words. Costs stand for how seldom people make each slip."""

    slip: float = 2.0  # once for each misspelled word, since one mistake in it makes another likelier
    doubled_letter: float = 2.0  # ocasion, untill
    swap: float = 2.5  # teh
    sound_alike: float = 3.5  # seperate, fone
    missing_letter: float = 3.5  # cheaper than an extra one, which could have been any of 26
    neighbouring_key: float = 4.5  # hit in place of the right key, or with it
    extra_letter: float = 5.0
    other_letter: float = 5.5
    first_letter: float = 1.5  # added to any of these: people rarely get a word's start wrong
    wrong_ending: float = 10.0  # a whole word with several stray letters after it
    doubted_word: float = 2.0  # without it, one misspelling is corrected to another that the corpus holds
    space: float = 5.0  # misplaced, or one of several that are missing
    unfinished: float = 1.5  # without it, every misspelled word is read as the start of a longer one
    abbreviation: float = 5.5  # `quar` for `quarterly`, before another word
    form: float = 3.0  # a plural, a compound's part, a transliteration, or two words joined or split
    ending: float = 1.0  # for each further letter in which two inflections differ
    unknown_inflection: float = 4.0  # if the typed one is in no dictionary, and so may be a slip

    # A word is doubted when a neighbour's popularity, less the cost of the slip, comes within this
    # of its own. Without doubt, a misspelling that the corpus holds hides the word that was meant.
    doubt_margin: float = 2.0
    doubt_ratio: float = log(20)  # and never unless the neighbour is this much more popular

    # The most that the slips in one word may cost, by its length. Short words all look alike.
    budgets: tuple[float, ...] = (0, 0, 5, 9, 11.5, 13, 13, 15.5, 17)
    # With no other word to bear it out, a correction must be likelier.
    lone_budgets: tuple[float, ...] = (0, 0, 0, 5, 8.5, 11.5, 13, 15.5, 17)
    # A short word of the language, which the collection merely lacks, gets only this.
    lone_real_budget: float = 5.0
    short_word: int = 5
    shortest_lone_start: int = 4  # a shorter word alone is not corrected to the start of another
    text_budget: float = 26.0

    # These bound the work of one request.
    choices_per_word: int = 14
    inflections_per_word: int = 6
    max_joined_terms: int = 4
    beam: int = 8
    max_word_chars: int = 40
    vocabulary_words: int = 100_000


SPELLING = Spelling()

# Spellings of one sound, or of sounds that people confuse. Any member may stand for any other.
_SOUND_GROUPS = [
    "a e i o u", "i y", "c k q", "c s", "s z", "g j", "m n", "d t", "b p", "b v", "f v", "v w", "l r", "u w",
    "f ph", "f gh", "x ks", "x cs", "x cc", "sh ti", "sh ci", "sh ch", "ti si ci", "oo u", "ee i", "ea i",
    "а о", "е и я", "е э", "и ы", "и й", "ь ъ", "б п", "в ф", "г к", "д т", "ж ш", "з с", "ш щ", "ц тс",
]  # fmt: skip
_SOUND_ALIKE = frozenset(pair for group in _SOUND_GROUPS for pair in permutations(group.split(), 2))
_QUIET = frozenset("aeiouhьъ")  # letters that slip into a word without changing its sound much


def word_budget(length: int, *, is_lone: bool = False) -> float:
    budgets = SPELLING.lone_budgets if is_lone else SPELLING.budgets
    return budgets[min(length, len(budgets) - 1)]


def slip_cost(typed: str, meant: str) -> float:
    """The cheapest way to explain the difference in the fewest edits."""
    return SPELLING.slip + _edits_cost(typed, meant, OSA.distance(typed, meant)) if typed != meant else 0.0


def _edits_cost(typed: str, meant: str, distance: int) -> float:
    at = Prefix.similarity(typed, meant)
    best = distance * SPELLING.other_letter
    if distance == 1:  # most of the time, and far quicker
        best = min(best, _one_edit_cost(typed, meant, at))
        return best if at else best + SPELLING.first_letter
    for cost, drop, add in _edits(typed, meant, at):
        mended = meant[: at + add] + typed[at + drop :]
        if mended == meant:
            best = min(best, cost)
        elif cost < best and (left := OSA.distance(mended, meant)) < distance:
            best = min(best, cost + _edits_cost(mended, meant, left))
    return best if at else best + SPELLING.first_letter


def _one_edit_cost(typed: str, meant: str, at: int) -> float:
    before = typed[at - 1 : at]
    if len(typed) < len(meant):
        return SPELLING.doubled_letter if meant[at] == before else SPELLING.missing_letter
    if len(typed) > len(meant):
        return _extra_cost(before, typed[at], typed[at + 1 : at + 2])
    return _replacement_cost(typed[at], meant[at]) if typed[at + 1 :] == meant[at + 1 :] else SPELLING.swap


def _edits(typed: str, meant: str, at: int) -> Iterator[tuple[float, int, int]]:
    """The edits that apply at the first difference: cost, letters dropped and letters added."""
    before, got, wanted = typed[at - 1 : at], typed[at : at + 1], meant[at : at + 1]
    got_two, wanted_two = typed[at : at + 2], meant[at : at + 2]
    if wanted:
        yield (SPELLING.doubled_letter if wanted == before else SPELLING.missing_letter), 0, 1
    if got:
        yield _extra_cost(before, got, got_two[1:]), 1, 0
    if got and wanted:
        yield _replacement_cost(got, wanted), 1, 1
        if got_two == wanted_two[::-1]:
            yield SPELLING.swap, 2, 2
        for pair in ((got_two, wanted), (got, wanted_two), (got_two, wanted_two)):
            if pair in _SOUND_ALIKE:
                yield SPELLING.sound_alike, len(pair[0]), len(pair[1])


def _extra_cost(before: str, extra: str, after: str) -> float:
    if extra == before:
        return SPELLING.doubled_letter
    if extra in _QUIET or before + extra in NEIGHBOURING_KEYS or extra + after in NEIGHBOURING_KEYS:
        return SPELLING.neighbouring_key
    return SPELLING.extra_letter


def _replacement_cost(got: str, wanted: str) -> float:
    if (got, wanted) in _SOUND_ALIKE:
        return SPELLING.sound_alike
    return SPELLING.neighbouring_key if got + wanted in NEIGHBOURING_KEYS else SPELLING.other_letter
