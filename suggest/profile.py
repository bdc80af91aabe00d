"""The whole ranking policy, as data. Its part on single words is `Spelling`, in typo/costs.py.

A score is `popularity - costs`, both natural logarithms: a cost of 4.6 makes an entry rank as if it were
100 times rarer.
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

    # What an entry pays if the typed text does not start it. People type searches from their start.
    no_completion: float = 6.5
    inner: float = 1.0  # The terms follow each other, but not from the entry's start.
    any_order: float = 1.0
    other_words: float = 1.5  # times the logarithm of an entry's words over the typed ones, in any order
    guess_inside: float = 4.0  # on top of those two, for a guess: people seldom take two liberties at once

    # People type any words of a title. So there a guess pays nothing for its place, and the other costs are scaled.
    # The scale is how far popularity falls over the last four fifths of the sampled entries, within these bounds.
    title_scale: tuple[float, float] = (0.02, 1.0)
    title_no_completion: float = 1.0
    sampled_entries: int = 50
    title_words: float = 5.0  # With so many words on average, the best entries are titles.
    capitalized_title_words: float = 3.0  # The same if most of them have capitals.

    accessory: float = log(25)  # among titles, if the terms only say what an entry is for: `Case for X`
    variant: float = 2.0  # for each better variant of the same product
    other_column: float = 1.0  # for each term that is only in a searched column, such as the brand

    nothing_more: float = 7.0  # A space asks for what comes next, so the typed text itself goes after that.
    # If a typed word is doubted, guesses gain this, and do not pay `no_completion`.
    doubted_word: float = 4.0
    layout: float = 3.0
    left_out: float = 6.0  # for each term that a partial match lacks
    left_out_rarity: float = 2.0  # and this times the logarithm of how rare it is, unless it is a stop word
    # A partial match holds most of the typed letters, but no word counts for more than these.
    longest_counted_word: int = 7
    other_accents: float = log(100)
    other_locale: float = log(1000)

    # Beside real matches, guesses are shown only if the best one's score comes within this of theirs.
    rival_margin: float = 3.0
    rival_places: int = 7  # the most that guesses take from a list with real matches
    correction_margin: float = 4.0  # how far a guess must beat the best real match to be a "did you mean"
    partial_margin: float = 8.0  # how far below the best partial match another may score

    # Composed suggestions
    shortest_ending: int = 2  # A shorter one is completed by itself only if the list would be empty.
    most_added_words: int = 2  # after an ending that is not the whole typed text
    partial_places: int = 2  # what they leave to partial matches, among the first ten
    # The most that a typo may cost to be mended in them: one edit, past the first letter.
    clear_slip: float = 7.5
    shortest_mended_word: int = 4
    shortest_clear_word: int = 8  # A shorter one is mended only if it then makes a run with a neighbour.

    history_places: int = 3
    trend_places: int = 3
    qualifier_places: int = 5  # beside names of code

    # These bound the work of one request.
    terms_of_a_known_text: int = 3  # If so many start some entry, they are not joined or cut anew.
    max_rewritten_terms: int = 12  # With more, a text is matched only as it was typed, or in part.
    max_words: int = 32  # A text with more is matched only from its start.
    work: int = 500_000  # One unit is to read a posting, or to compare a word with a choice.
    # After so many searches that lead to no product, the others are passed over too.
    unstocked_searches: int = 200
    most_holders_counted: int = 5_000
    unchecked_rewrites: int = 8  # that the engine is asked for
    runs_per_ending: int = 64
    max_runs_read: int = 200
    fuzzy_chars: int = 24  # The engine's automaton covers only this many final characters.


PROFILE = Profile()
