"""Each typed term's choices. They are remembered, since each keystroke repeats the terms of the last."""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from core.cache import Memo
from core.synonyms import Synonyms
from core.text.folding import fold
from core.text.terms import Term
from suggest.kernel.rewrites import Column
from suggest.profile import PROFILE
from typo.choices import Choice
from typo.costs import SPELLING
from typo.forms import forms_in, joins, respelled
from typo.speller import Speller
from typo.synonyms import synonyms_of

_COLUMN_BYTES, _CHOICE_BYTES = 900, 400


class Columns:
    """Makes the columns for one vocabulary."""

    def __init__(self, speller: Speller, synonyms: Synonyms) -> None:
        self.speller, self.synonyms = speller, synonyms
        # These are no bound methods, which would keep it alive in a cycle after its moment has passed.
        # These have a term's other forms.
        self.plain: Memo[Term, Column] = Memo(partial(_plain, speller, synonyms), _size_of)
        # By a term, and whether no other bears a correction out. These have its corrections too.
        self.corrected: Memo[tuple[Term, bool], Column] = Memo(
            partial(_corrected, speller, synonyms, self.plain), _size_of
        )
        self.with_one_slip: Memo[Term, Column] = Memo(partial(_with_one_slip, speller), _size_of)
        self._starts_a_word = Memo(speller.vocabulary.is_start_in_any_form)

    def looks_wrong(self, term: Term) -> bool:
        """Whether its word is unknown, or far rarer than a near neighbour."""
        return bool(self.plain[term].is_doubted or self.speller.is_unknown(term))

    def may_start_a_text(self, letter: str) -> bool:
        return not letter.isalpha() or self._starts_a_word[fold(letter)]

    def joined(self, terms: Sequence[Term], columns: list[Column]) -> Iterator[list[Column]]:
        """The columns again, for each run of terms that may be one word, or that has a synonym."""
        longest = self.synonyms.longest
        for at, term in enumerate(terms):
            for end in range(at + 2, min(at + longest + 1, len(terms)) + 1) if longest else ():
                run = [one.choices for one in columns[at:end]]
                if found := synonyms_of(self.synonyms, self.speller.vocabulary, run):
                    yield [*columns[:at], Column(terms[end - 1], found), *columns[end:]]
            # Most pairs of words start no word, and two letters of the second are enough to tell.
            is_last = at == len(terms) - 1
            if len(term.words) > 1 or (
                not is_last and self._starts_a_word[term.text + terms[at + 1].text[:2]]
            ):
                for width, choices in joins(terms[at : at + SPELLING.max_joined_terms]):
                    yield [*columns[:at], Column(choices[0].term, choices), *columns[at + width :]]


def _plain(speller: Speller, synonyms: Synonyms, term: Term) -> Column:
    choices = [Choice(term), *respelled(term), *forms_in(speller.vocabulary, term)]
    if synonyms:
        choices += synonyms_of(synonyms, speller.vocabulary, [choices])
    return Column(term, choices, speller.is_doubted(term))


def _corrected(
    speller: Speller, synonyms: Synonyms, plain: Memo[Term, Column], key: tuple[Term, bool]
) -> Column:
    term, is_lone = key
    guesses = speller.corrections(term, is_lone=is_lone, is_doubted=plain[term].is_doubted)
    if synonyms:
        guesses += synonyms_of(synonyms, speller.vocabulary, [guesses])
    if term.is_one_word and not (term.is_open or is_lone) and speller.may_change(term):
        guesses.append(Choice(replace(term, is_open=True), SPELLING.abbreviation, "abbreviation"))
    return Column(term, [*plain[term].choices, *guesses])


def _with_one_slip(speller: Speller, term: Term) -> Column:
    slips = speller.corrections(term, is_lone=False, most=PROFILE.clear_slip) if len(term.text) > 3 else []
    return Column(term, [Choice(term), *(one for one in slips if not one.term.is_open)])


def _size_of(column: Column) -> int:
    return _COLUMN_BYTES + _CHOICE_BYTES * len(column.choices)
