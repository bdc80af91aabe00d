"""The rewrites of a typed text that are tried after the text itself.

Whether a stage is needed may depend on what has matched, but never on the length of the list.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from suggest.holders import bare_columns, holder
from suggest.kernel.rewrites import NEVER_COST, Column, Order, Rewrite
from suggest.partial import with_omissions
from suggest.profile import PROFILE
from suggest.progress import Progress
from suggest.query import Typed
from suggest.unspaced import cut_unspaced
from typo.costs import SPELLING
from typo.layouts import in_other_layouts

_FROM_THE_START = Order(PROFILE.no_completion, NEVER_COST, NEVER_COST, 0, 0)


class Stage(NamedTuple):
    """`pool` names the list of `Progress` that its matches go to."""

    is_needed: Callable[[Progress], object]
    rewrites: Callable[[Progress], Iterator[Rewrite]]
    pool: str


def respaced(so_far: Progress) -> Iterator[Rewrite]:
    """Terms joined into one word, or a text without spaces cut into words."""
    sight, terms = so_far.sight, so_far.terms
    for columns in sight.columns.joined(terms, so_far.as_typed.columns):
        yield Rewrite(columns, sight.order, so_far.as_typed.costs)
    if so_far.is_lost:
        cut = cut_unspaced(sight.everything, terms)
        # Single letters are no words.
        if cut != terms and all(len(one.words) > 1 or one in terms for one in cut):
            costs = (*so_far.as_typed.costs, ("form", SPELLING.form))
            yield Rewrite([sight.columns.plain[term] for term in cut], sight.order, costs, "form")


def in_other_layout(so_far: Progress) -> Iterator[Rewrite]:
    sight = so_far.sight
    for other in typed_in_other_layouts(so_far):
        costs = (*so_far.guess_costs, ("layout", PROFILE.layout))
        yield Rewrite(bare_columns(other.terms), sight.order, costs, "layout")


def suspects_corrected(so_far: Progress) -> Iterator[Rewrite]:
    """Only the words that look wrong are changed."""
    if so_far.suspects:
        yield _guess(so_far, columns := so_far.corrected)
        for joined in so_far.sight.columns.joined(so_far.terms, columns):
            yield _guess(so_far, joined)


def any_word_corrected(so_far: Progress) -> Iterator[Rewrite]:
    """One word more is changed, or one space. That is of use only if some entry holds all the other terms."""
    sight, terms, columns = so_far.sight, so_far.terms, so_far.corrected

    def others_meet(at: int, width: int) -> bool:
        others = columns[:at] + columns[at + width :]
        return not others or holder(so_far.views, others, so_far.matches.work) is not None

    tries = len(so_far.suspects)
    for at, term in enumerate(terms):
        if at not in so_far.suspects and tries < SPELLING.max_corrected_words and others_meet(at, 1):
            tries += 1
            yield _guess(so_far, [*columns[:at], so_far.with_corrections(at), *columns[at + 1 :]])
        if at + 1 < len(terms) and tries < SPELLING.max_corrected_words and others_meet(at, 2):
            tries += 1
            moved = Column(terms[at + 1], sight.columns.speller.moved_spaces(term, terms[at + 1]))
            yield _guess(so_far, [*columns[:at], moved, *columns[at + 2 :]])


def one_slip_from_a_start(so_far: Progress) -> Iterator[Rewrite]:
    """No entry holds the words in a row. That some hold them apart may be chance, and one of the words a slip."""
    so_far.is_doubted = True
    columns = [so_far.sight.columns.with_one_slip[term] for term in so_far.terms]
    yield Rewrite(columns, _FROM_THE_START, so_far.guess_costs, "", PROFILE.clear_slip)


def some_left_out(so_far: Progress) -> Iterator[Rewrite]:
    sight = so_far.sight
    if sight.options.partial_matches and len(terms := cut_unspaced(sight.everything, so_far.terms)) > 1:
        columns = (
            so_far.as_typed.columns if terms == so_far.terms else [sight.columns.plain[one] for one in terms]
        )
        yield with_omissions(Rewrite(columns, sight.order, so_far.guess_costs), sight)


STAGES = (
    Stage(lambda so_far: so_far.may_respace, respaced, "matches"),
    Stage(lambda so_far: so_far.may_guess, suspects_corrected, "guesses"),
    Stage(lambda so_far: so_far.may_guess and so_far.is_lost, in_other_layout, "guesses"),
    Stage(lambda so_far: so_far.may_guess and so_far.is_unexplained, any_word_corrected, "guesses"),
    Stage(lambda so_far: so_far.is_scattered, one_slip_from_a_start, "guesses"),
    Stage(lambda so_far: so_far.may_guess and so_far.is_empty, some_left_out, "partial"),
)


def typed_in_other_layouts(so_far: Progress, *, is_for_the_engine: bool = False) -> Iterator[Typed]:
    columns = so_far.sight.columns
    if len(so_far.typed.text.strip()) < 2 or not all(map(columns.speller.may_change, so_far.terms)):
        return
    for text in in_other_layouts(so_far.typed.text, bool if is_for_the_engine else columns.may_start_a_text):
        other = Typed(text)
        # A key that is a letter in one layout may be punctuation in the other, which leaves only scraps of words.
        if other.terms and len(other.terms) <= len(text.split()):
            yield other


def _guess(so_far: Progress, columns: list[Column]) -> Rewrite:
    return Rewrite(columns, so_far.sight.order, so_far.guess_costs, "", SPELLING.text_budget)
