"""Whether a public list that was made earlier is still right, now that the overlays have changed."""

from array import array
from math import inf

from msgspec import Struct
from pyroaring import BitMap

from core.index.growing import FIRST_NUMBER
from core.index.keys import text_key
from suggest.overlays import Overlays

ANY_PUT = inf  # as a floor, it says that a put may alter the list whatever it starts with


class Validity(Struct, array_like=True, gc=False):
    """What a list depends on. Only a list of entries that hold the typed text letter for letter has one."""

    typed: str  # folded
    ranks: bytes  # of its entries, packed
    floor: float  # the popularity that a put with the typed start needs to enter it

    def holds(self, overlays: Overlays) -> bool:
        """It assumes that no block has been lifted since the list was made."""
        if overlays.alters_lists_for(self.typed):
            return False
        if not (overlays.hidden or overlays.changes):
            return True
        shown = BitMap(array("I", self.ranks), optimize=False)
        if shown.intersect(overlays.hidden):
            return False
        return not overlays.changes or self._withstands_puts(overlays, shown)

    def _withstands_puts(self, overlays: Overlays, shown: BitMap) -> bool:
        puts, current = overlays.changes.public, overlays.changes.public_numbers
        if any(rank not in current for rank in shown.iter_equal_or_larger(FIRST_NUMBER)):
            return False
        if self.floor == ANY_PUT:
            return current <= shown
        rivals = (puts.texts.starting(text_key("", self.typed)) & current) - shown
        if not rivals:
            return True
        is_equalled = rivals.intersect(puts.spelled("", self.typed.rstrip()))  # That is listed however rare.
        return not is_equalled and puts.popularity(rivals.min()) < self.floor
