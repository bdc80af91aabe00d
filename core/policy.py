"""The whole ranking policy, as data.

A score is `popularity - cost`, both natural logarithms: a cost of 4.6 makes a suggestion rank as
if it were 100 times rarer. Costs stand for how seldom people make each slip.
"""

from dataclasses import dataclass
from math import log

DEFAULT_SIZE = 10
MAX_SIZE = 50
MAX_QUERY_CHARS = 200


@dataclass(frozen=True)
class Costs:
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
    space: float = 5.0  # missing or extra
    layout: float = 3.0
    abbreviation: float = 5.5  # `quar` for `quarterly`, before another word
    unfinished: float = 1.5  # without it, every misspelled word is read as the start of a longer one
    inner: float = 2.5  # without it, a guess inside an entry ties with one at its start


@dataclass(frozen=True)
class Guessing:
    # A word is doubted when a neighbour's popularity, less the cost of the slip, comes within this
    # of its own. Without doubt, a misspelling that the corpus holds hides the word that was meant.
    doubt_margin: float = 2.0
    doubt_ratio: float = log(20)  # and never unless the neighbour is this much more popular
    # Beside real matches, a reading is shown only if its best score comes within this of theirs.
    rival_margin: float = 2.0
    rival_share: float = 0.5  # the most places that guesses take from a list with real matches
    # The most that the slips in one word may cost, by its length. Short words all look alike.
    word_budgets: tuple[float, ...] = (0, 0, 6, 9, 11.5, 13, 13, 15.5, 17)
    text_budget: float = 26.0
    # These bound the work of one request.
    choices_per_word: int = 24
    beam: int = 6
    max_words: int = 12
    max_word_chars: int = 40
    fuzzy_chars: int = 24  # the engine's automaton covers only this many final characters
    vocabulary_words: int = 100_000


COSTS = Costs()
GUESSING = Guessing()
