"""How unlikely it is that someone who meant one word typed another."""

from dataclasses import dataclass
from itertools import permutations
from math import log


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
    space: float = 5.0  # misplaced, or one of several that are missing
    unfinished: float = 1.5  # without it, every misspelled word is read as the start of a longer one
    abbreviation: float = 5.5  # `quar` for `quarterly`, before another word
    synonym: float = 3.0
    form: float = 3.0  # a plural, a compound's part, a transliteration, or two words joined or split
    unknown_inflection: float = 5.0  # if the typed one is in no dictionary, and so may be a slip

    # A word is doubted when a neighbour's popularity, less the cost of the slip, comes within this
    # of its own. Without doubt, a misspelling that the corpus holds hides the word that was meant.
    doubt_margin: float = 3.0
    doubt_ratio: float = log(20)  # and never unless the neighbour is this much more popular

    # The most that the slips in one word may cost, by its length. Short words all look alike.
    budgets: tuple[float, ...] = (0, 0, 5, 9, 11.5, 13, 13, 15.5, 17)
    # With no other word to bear it out, a correction must be likelier.
    lone_budgets: tuple[float, ...] = (0, 0, 0, 5, 8.5, 11.5, 13, 15.5, 17)
    lone_start_budget: float = 11.5  # for the start of another word, which is far easier to come near
    # A word of the language may be meant, though the collection lacks it. So it gets less: by whether it is alone.
    common_budgets: tuple[float, float] = (9.0, 0.0)
    rare_budgets: tuple[float, float] = (13.0, 7.5)
    shortest_rival_start: int = 5  # A shorter unfinished word is doubted only for whole words.
    shortest_lone_start: int = 4  # a shorter word alone is not corrected to the start of another
    text_budget: float = 26.0  # for all the slips in one text

    # These bound the work of one request.
    choices_per_word: int = 18
    inflections_per_word: int = 6
    synonyms_per_start: int = 8  # phrases that an unfinished word may become
    max_joined_terms: int = 4
    shortest_with_two_edits: int = 4
    starts_per_word: int = 6
    max_corrected_words: int = 5
    max_word_chars: int = 40


SPELLING = Spelling()

# Spellings of one sound, or of sounds that people confuse. Any member may stand for any other.
_SOUND_GROUPS = [
    "a e i o u", "i y", "c k q", "c s", "s z", "g j", "m n", "d t", "b p", "b v", "f v", "v w", "l r", "u w",
    "f ph", "f gh", "x ks", "x cs", "x cc", "sh ti", "sh ci", "sh ch", "ti si ci", "oo u", "ee i", "ea i",
    "а о", "е и я", "е э", "и ы", "и й", "ь ъ", "б п", "в ф", "г к", "д т", "ж ш", "з с", "ш щ", "ц тс",
]  # fmt: skip
SOUND_ALIKE = frozenset(pair for group in _SOUND_GROUPS for pair in permutations(group.split(), 2))
QUIET = frozenset("aeiouhьъ")  # letters that slip into a word without changing its sound much


def word_budget(length: int, *, is_lone: bool = False) -> float:
    budgets = SPELLING.lone_budgets if is_lone else SPELLING.budgets
    return budgets[min(length, len(budgets) - 1)]
