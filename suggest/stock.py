"""In a collection with a catalogue, a searched or composed text needs a listed entry that holds all its words."""

from collections.abc import Sequence

from core.index.keys import COUNTED, facet_key
from core.index.postings import Bitmap
from core.text.terms import terms_of
from suggest.profile import PROFILE
from suggest.views import View
from typo.lattice import possible_holders


def is_stocked(views: Sequence[View], text: str) -> bool:
    """Whether a listed entry that the query may see holds each of the words, in some form."""
    _, terms = terms_of(f"{text} ")
    if not 0 < len(terms) <= PROFILE.max_words:
        return False
    for view in views:
        if not view.locale:
            holders = possible_holders(
                view.lattices.joined(terms, view.lattices.columns(terms)), view.accepted
            )
            if holders and not view.allowed(holders) <= searched(view):
                return True
    return False


def searched(view: View) -> Bitmap:
    """The entries that come from what people wrote, and are in no list."""
    return view.segment.facets.exactly(facet_key(COUNTED))
