"""Each typed term's choices, with the entries that hold each choice."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace
from pyroaring import BitMap

from core.cache import Cache, Memo
from core.index.keys import term_keys
from core.index.postings import NOTHING, Bitmap, PostingLists, bytes_of
from core.text.terms import Term
from typo.choices import Choice
from typo.costs import SPELLING
from typo.forms import joins
from typo.speller import Speller

_CHOICE_BYTES = 500
_SIZE = attrgetter("size")


class Column(Struct, gc=False):
    """The choices that start at one typed term, and that some entry holds."""

    choices: list[tuple[Choice, Bitmap]]
    covering: list[Bitmap]  # the holders of each choice that covers the term
    size: int  # of all those together

    def holders(self, within: Bitmap | None = None) -> Bitmap:
        """The entries that hold some choice. Narrowing each first is quicker than making the union whole."""
        bitmaps = self.covering if within is None else [within & one for one in self.covering]
        return BitMap.union(*bitmaps) if len(bitmaps) > 1 else bitmaps[0] if bitmaps else NOTHING


class Lattices:
    """Makes the columns for one segment. It remembers them, since each keystroke repeats the terms of the last."""

    def __init__(self, speller: Speller, words: PostingLists) -> None:
        self.speller, self._words = speller, words
        self._columns: Cache[Column] = Cache()
        self._starts_a_word = Memo(partial(_starts_a_word, words))

    def columns(self, terms: Sequence[Term], corrected: Collection[int] = ()) -> list[Column]:
        """Each term with its other forms. Those at the places `corrected` also have their corrections."""
        is_lone = len(terms) == 1
        return [
            self._corrected(term, is_lone) if at in corrected else self._plain(term)
            for at, term in enumerate(terms)
        ]

    def joined(
        self, terms: Sequence[Term], columns: list[Column], moved: Collection[int] = ()
    ) -> list[Column]:
        """Add the choices that span several terms. After the places `moved`, the space may also be a slip."""
        columns = list(columns)
        for at in range(len(terms)):
            for choice, holders in self._joins(terms[at : at + SPELLING.max_joined_terms], at in moved):
                for covered in range(at, at + choice.width):
                    old = columns[covered]
                    choices = [*old.choices, (choice, holders)] if covered == at else old.choices
                    columns[covered] = Column(choices, [*old.covering, holders], old.size + len(holders))
        return columns

    def _plain(self, term: Term) -> Column:
        key = (term,)
        return self._columns.get(key) or self._remembered(key, [Choice(term), *self.speller.forms(term)])

    def _corrected(self, term: Term, is_lone: bool) -> Column:
        key = (term, is_lone)
        if column := self._columns.get(key):
            return column
        choices = list(self.speller.corrections(term, is_lone))
        if term.is_one_word and not (term.is_open or is_lone):
            choices.append(Choice(replace(term, is_open=True), SPELLING.abbreviation, "abbreviation"))
        return self._remembered(key, choices, self._plain(term).choices)

    def _joins(self, terms: Sequence[Term], corrects: bool) -> list[tuple[Choice, Bitmap]]:
        first = terms[0]
        choices: list[Choice] = []
        # Most pairs of words start no word, and two letters of the second are enough to tell.
        if len(first.words) > 1 or (
            len(terms) > 1 and self._starts_a_word[first.text + terms[1].words[0][:2]]
        ):
            choices += joins(terms)
        if corrects and len(terms) > 1:
            choices += self.speller.moved_spaces(first, terms[1])
        return self._with_holders(choices) if choices else []

    def _remembered(
        self, key: tuple[object, ...], choices: Iterable[Choice], known: Sequence[tuple[Choice, Bitmap]] = ()
    ) -> Column:
        found = [*known, *self._with_holders(choices)]
        bitmaps = [holders for _, holders in found]
        column = Column(found, bitmaps, sum(map(len, bitmaps)))
        self._columns.put(key, column, _CHOICE_BYTES * len(found) + sum(map(bytes_of, bitmaps[len(known) :])))
        return column

    def _with_holders(self, choices: Iterable[Choice]) -> list[tuple[Choice, Bitmap]]:
        with_holders = ((one, self._words.under_all(term_keys(one.term))) for one in choices if one.term)
        return [(choice, holders) for choice, holders in with_holders if holders]


def _starts_a_word(words: PostingLists, start: str) -> bool:
    either = (Term((start,), start, "", is_open=True, is_form=is_form) for is_form in (False, True))
    return any(words.has_any(term_keys(term)[0]) for term in either)


def possible_holders(columns: Sequence[Column], within: Bitmap | None) -> Bitmap | None:
    """The entries that hold some choice of every column. None stands for all entries."""
    for column in sorted(columns, key=_SIZE):
        if not (within := column.holders(within)):
            break
    return within


def have_a_holder(columns: Sequence[Column], within: Bitmap | None) -> bool:
    """Whether there are any `possible_holders`. It spares the largest union."""
    if not columns:
        return True
    *smaller, largest = sorted(columns, key=_SIZE)
    common = possible_holders(smaller, within)
    return any(common is None or common.intersect(holders) for holders in largest.covering)
