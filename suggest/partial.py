"""Matches that lack some of the typed terms, for when no entry holds them all."""

from math import inf, log

from core.index.keys import WORD
from core.index.scan import View, count_holders
from core.text.terms import Term
from suggest.kernel.rewrites import Rewrite
from suggest.profile import PROFILE
from suggest.sight import Sight


def with_omissions(rewrite: Rewrite, sight: Sight) -> Rewrite:
    """An entry must hold most letters of the content words. The rarer a term is, the more it costs to leave it out.

    A number stays, since another would mislead. So does the last of two words: a `leather chair` is no leather case.
    """
    terms = [column.term for column in rewrite.columns]
    letters = [
        min(len(term.text), PROFILE.longest_counted_word) * sight.columns.speller.is_content_word(term)
        for term in terms
    ]
    content = [at for at, some in enumerate(letters) if some]
    costs = [
        inf
        if term.has_number or content[1:] == [at]
        else PROFILE.left_out
        + (at in content) * PROFILE.left_out_rarity * _rarity(sight.everything, sight.entries, term)
        for at, term in enumerate(terms)
    ]
    rewrite.allow_omissions(costs, letters)
    return rewrite


def _rarity(views: list[View], entries: int, term: Term) -> float:
    holders = min(
        count_holders(
            views, WORD + word, term.is_open and word == term.words[-1], PROFILE.most_holders_counted
        )
        for word in term.words
    )
    return max(log((entries + 1) / (holders + 1)), 0)
