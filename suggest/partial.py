"""Matches that lack some of the typed terms, for when no entry holds them all."""

from math import inf, log

from core.index.keys import WORD
from core.index.scan import View, count_holders
from core.text.terms import Term
from suggest.kernel.rewrites import Rewrite
from suggest.profile import PROFILE
from suggest.progress import Progress

_SHORTEST_CONTENT_WORD = 3


def with_omissions(rewrite: Rewrite, so_far: Progress) -> Rewrite:
    """The rarer a term is, the more it costs to leave it out. A number stays, since another would mislead."""
    views, stop_words = so_far.sight.everything, so_far.sight.columns.speller.vocabulary.dictionary.stop_words
    terms = [column.term for column in rewrite.columns]
    are_content_words = [_is_long(term) and term.text not in stop_words for term in terms]
    entries = so_far.sight.entries
    costs = [
        inf
        if term.has_number
        else PROFILE.left_out + is_content * PROFILE.left_out_rarity * _rarity(views, entries, term)
        for term, is_content in zip(terms, are_content_words, strict=True)
    ]
    rewrite.allow_omissions(costs, are_content_words)
    return rewrite


def _is_long(term: Term) -> bool:
    return len(term.text) >= _SHORTEST_CONTENT_WORD or len(term.words) > 1 or term.has_number


def _rarity(views: list[View], entries: int, term: Term) -> float:
    holders = min(
        count_holders(
            views, WORD + word, term.is_open and word == term.words[-1], PROFILE.most_holders_counted
        )
        for word in term.words
    )
    return max(log((entries + 1) / (holders + 1)), 0)
