"""The whole ranking policy, as data. Its part on single words is `Spelling`, in typo/costs.py.

A score is `popularity - costs`, both natural logarithms: a cost of 4.6 makes an entry rank as if it were
100 times rarer. After a change here, raise LISTS_VERSION in core/index/manifest.py.
"""

from dataclasses import dataclass
from math import log

from typo.costs import SPELLING, Spelling


@dataclass(frozen=True)
class Code:
    """The part of the profile that is about the names in code."""

    # A gain. It comes again for the same style, and again for its own class or module.
    exact_name: float = 50.0
    other_style: float = 0.5  # for other letter case or punctuation, and again if the first letter differs
    abbreviation: float = 1.0  # for any match that does not spell the name's start
    any_order: float = 2.5
    inner: float = 1.0  # The first part is left out.
    part_left_out: float = 0.9  # for each, before or between the typed ones
    part_after: float = 0.7  # for each after them
    part_cut: float = 0.3  # for each that is not typed to its end
    letters_left_out: float = 1.0  # within a part, as in `ctx`
    other_parts: float = 1.5  # where the typed name is divided otherwise
    surrounding_cut: float = 4.0  # `http.` for `httptest.`
    far_surrounding: float = 1.0  # It is not the symbol's own module or class. Twice that for a member.
    other_separator: float = 2.5  # a slash before a definition, or a dot before a file

    sound_match: float = 5.0  # Typos are sought unless some match costs no more than this.
    short_name: int = 2
    corrections_per_word: int = 4
    max_symbols_read: int = 80  # from one posting list


@dataclass(frozen=True)
class Profile:
    """Each cost is named as `explain` shows it."""

    spelling: Spelling = SPELLING
    code: Code = Code()

    # More than any two popularities differ. So a sound completion of the typed text outranks all else.
    no_completion: float = 100.0
    inner: float = 2.5  # The terms follow each other, but not from the entry's start.
    any_order: float = 1.0
    other_words: float = 1.5  # times the logarithm of an entry's words over the typed ones, in any order
    guess_inside: float = 4.0  # on top of those two, for a guess: people seldom take two liberties at once
    doubted_word: float = 4.0  # for a match that holds one, once there are guesses at what was meant
    layout: float = 3.0
    left_out: float = 6.0  # for each term that a partial match lacks
    left_out_rarity: float = 2.0  # and this times the logarithm of how rare it is, unless it is a stop word
    nearly_held_share: float = 0.75  # of that cost, given back if the entry has nearly those letters
    other_accents: float = log(100)
    other_locale: float = log(1000)

    # Beside real matches, guesses are shown only if the best one's score comes within this of theirs.
    rival_margin: float = 3.0
    rival_share: float = 0.7  # the most places that guesses take from a list with real matches
    correction_margin: float = 4.0  # how far a guess must beat the best real match to be a "did you mean"
    partial_margin: float = 8.0  # how much more than the best partial match another may cost

    # Composed suggestions
    shortest_ending: int = 2  # A shorter one is completed by itself only if the list would be empty.
    most_added_words: int = 2  # after an ending that is not the whole typed text
    partial_places: int = 2  # what they leave to partial matches
    # The most that a typo may cost to be mended in them: one edit, past the first letter.
    clear_slip: float = 7.5
    shortest_mended_word: int = 4
    shortest_clear_word: int = 8  # A shorter one is mended only if it then makes a run with a neighbour.

    history_places: int = 3
    trend_share: float = 0.3  # the most of a list that trends may take

    # These bound the work of one request.
    terms_of_a_known_text: int = 3  # If so many start some entry, looser rewrites of them are not sought.
    max_words: int = 32  # A text with more is matched only from its start.
    spare_candidates: int = 4  # where cost depends on the entry, so that popularity alone does not decide
    max_entries_read: int = 300  # from one posting list
    max_runs_read: int = 200
    fuzzy_chars: int = 24  # The engine's automaton covers only this many final characters.


PROFILE = Profile()
