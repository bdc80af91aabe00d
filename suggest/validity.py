"""Whether a public list that was made earlier is still right, now that the overlays have changed."""

from array import array
from collections.abc import Sequence
from math import inf

from msgspec import Struct
from pyroaring import BitMap

from core.index.growing import FIRST_NUMBER
from core.index.keys import text_key
from suggest.overlays import Overlays
from suggest.query import Query, Typed
from suggest.score import Candidate


class Validity(Struct, array_like=True, gc=False):
    """What a list depends on. Only a list of entries that hold the typed text letter for letter has one."""

    typed: str  # folded
    ranks: bytes  # of its entries, packed
    # The popularity that a put with the typed start needs to enter the list. With None, any put may alter it.
    floor: float | None

    def holds(self, overlays: Overlays) -> bool:
        """It assumes that no block has been lifted since the list was made."""
        if overlays.may_alter_list(self.typed):
            return False
        if not (overlays.hidden or overlays.changes):
            return True
        shown = BitMap(array("I", self.ranks), optimize=False)
        if shown.intersect(overlays.hidden):
            return False
        return not overlays.changes or self._withstands_puts(overlays, shown)

    def _withstands_puts(self, overlays: Overlays, shown: BitMap) -> bool:
        puts, live_puts = overlays.changes.public, overlays.changes.public_numbers
        if any(rank not in live_puts for rank in shown.iter_equal_or_larger(FIRST_NUMBER)):
            return False
        if self.floor is None:
            return live_puts <= shown
        rivals = (puts.texts.starting(text_key("", self.typed)) & live_puts) - shown
        if not rivals:
            return True
        has_exact_match = rivals.intersect(
            puts.spelled("", self.typed.rstrip())
        )  # That is listed however rare.
        return not has_exact_match and puts.popularity(rivals.min()) < self.floor


def validity_of(
    shown: Sequence[Candidate], overlays: Overlays, query: Query, typed: Typed
) -> Validity | None:
    """For a list that took no guess and no call to the engine."""
    matches, is_full = {one.match for one in shown}, len(shown) == query.size
    if not shown or not matches <= {"prefix", "inner"} or overlays.may_alter_list(typed.folded):
        return None
    if overlays.reader.manifest.composes and not is_full:
        return None
    if "inner" in matches or not is_full:
        floor = None
    elif shown[0].slot != "best completion" or query.locales or typed.folded != typed.accented:
        floor = -inf  # Popularity alone does not decide.
    else:
        floor = min([one.score for one in shown])
    return Validity(typed.folded, array("I", [one.entry.rank for one in shown]).tobytes(), floor)
