"""The segments that hold the waiting changes. Each step adds a small one, and they are merged as they grow."""

from array import array
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice

import msgspec

from core.index.analysis import Chunk, Placed
from core.index.arrays import Arrays, decoded, encoded
from core.index.entries import place_among_equals
from core.index.entry_set import EntrySet
from core.index.segment import Segment
from core.text.folding import identity

# An entry is known by a hash of its rows, whose last bit says whether it is private.
Digest = int
Outdated = Mapping[Segment, EntrySet]  # each segment, with those of its entries that no longer hold

_MERGE_RATIO = 2  # A segment is merged into the next one unless it has more than this many times its entries.
_CHUNK_ENTRIES = 2_000

_parse = msgspec.json.Decoder(Placed).decode


class Shelf:
    """This one keeps them in memory. A node's is in files, which its workers share."""

    def arranged(
        self,
        own: Iterable[Segment],
        wanted: Collection[Digest],
        entries_of: Callable[[list[Digest]], dict[Digest, bytes]],
        moment: float,
    ) -> Outdated:
        """Segments with all the wanted entries. `own` are those of the step before.

        `entries_of` gives each as a `Placed` in JSON, which takes less memory than the objects.
        """
        import numpy as np  # here, since a node with no changes has no use for it

        missing, outdated = np.fromiter(wanted, np.uint64, len(wanted)), {}
        with self.opened(own) as segments:
            for segment in sorted(segments, key=lambda one: -one.size):
                digests = np.asarray(segment.arrays["digests"])
                is_needed = np.isin(digests, missing, assume_unique=True)
                missing = missing[~np.isin(missing, digests, assume_unique=True)]
                outdated[segment] = EntrySet(segment.size, np.flatnonzero(~is_needed).tolist())
            for is_private in (False, True):
                some = missing[missing % 2 == is_private].tolist()
                merged = _merged_into(some, outdated, moment, is_private=is_private)
                if entries := entries_of(some):
                    added = self.add(_arrays(entries, moment, is_private=is_private))
                    outdated[added] = EntrySet(added.size)
                for segment in merged:
                    self.remove(segment)
                    del outdated[segment]
        return {segment: some for segment, some in outdated.items() if len(some) < segment.size}

    @contextmanager
    def opened(self, own: Iterable[Segment]) -> Iterator[Iterable[Segment]]:
        yield own

    def add(self, arrays: Arrays) -> Segment:
        return segment_of(decoded(b"".join(encoded(arrays))))

    def remove(self, segment: Segment) -> None:
        """Searches that have it go on reading it."""


def segment_of(arrays: Arrays) -> Segment:
    return Segment(arrays, is_private=bool(arrays["digests"][0] % 2))


def _merged_into(
    digests: list[Digest], outdated: Outdated, moment: float, *, is_private: bool
) -> list[Segment]:
    """Add the entries of the segments that are small beside these, and return those segments.

    One that was written for a later moment is another worker's, and may hold entries that this one has yet to want.
    """
    known = (one for one in outdated if one.is_private == is_private and one.arrays["moment"][0] <= moment)
    merged = []
    for segment in sorted(known, key=lambda one: one.size - len(outdated[one])):
        if segment.size - len(outdated[segment]) > _MERGE_RATIO * len(digests):
            break
        digests += (segment.arrays["digests"][number] for number in ~outdated[segment])
        merged.append(segment)
    return merged


def _arrays(entries: dict[Digest, bytes], moment: float, *, is_private: bool) -> Arrays:
    from core.index.writer import segment_arrays

    def order(digest: Digest) -> tuple[float, str, str, Digest]:
        entry = _parse(entries[digest]).entry
        return -entry.popularity, place_among_equals(identity(entry.text)), entry.key, digest

    digests = sorted(entries, key=order)
    in_order = map(_parse, map(entries.pop, digests))
    chunks = map(Chunk, iter(lambda: list(islice(in_order, _CHUNK_ENTRIES)), []))
    own = {"digests": array("Q", digests), "moment": array("d", [moment])}
    return segment_arrays(chunks, is_private=is_private) | own
