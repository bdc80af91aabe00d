"""The one writer of segments: for public rows, private rows, runs of words and waiting changes alike."""

import mmap
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import ExitStack
from io import BytesIO
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from core.index import spelling
from core.index.analysis import Chunk, Keys, Placed
from core.index.arrays import strings_arrays
from core.index.entries import NO_FORMS, Entry
from core.index.keys import WORD

Numbers = NDArray[np.uint32]
Spread = Callable[[Callable[[Any], bytes], Iterable[Any]], Iterable[bytes]]  # as `map` does

_STEPS = 2.0**32  # A popularity is a multiple of the inverse, so that scores are exact sums.


class _Field:
    """The keys of all chunks so far, numbered as they came, and those of each entry."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = defaultdict(count().__next__)
        self.held, self.counts = array("I"), array("I")

    def add(self, more: Keys) -> None:
        renumbered = np.fromiter(map(self.numbers.__getitem__, more.keys), np.uint32)
        self.held.frombytes(renumbered[np.asarray(more.held)].tobytes())
        self.counts += more.counts


def segment_arrays(
    chunks: Iterable[Chunk], *, is_private: bool, folder: Path | None = None, spread: Spread = map
) -> dict[str, Any]:
    """The entries must come most popular first. `FlatSegment` says what the arrays hold.

    With a `folder`, their texts and data wait in files there, and take no memory. `spread` may use other processes.
    """
    empty = Chunk(())
    arrays: dict[str, Any] = empty.arrays
    fields, lengths = {name: _Field() for name in empty.fields}, {name: array("I") for name in empty.strings}
    with ExitStack() as stack:
        files: dict[str, IO[bytes]] = {}
        for name in lengths:
            files[name] = stack.enter_context(TemporaryFile(dir=folder)) if folder else BytesIO()
        for chunk in chunks:
            for name, keys in chunk.fields.items():
                fields[name].add(keys)
            for name, (letters, more_lengths) in chunk.strings.items():
                files[name].write(letters)
                lengths[name] += more_lengths
            for name, numbers in chunk.arrays.items():
                arrays[name] += numbers
        for name, file in files.items():
            arrays |= {name: _content(file), f"{name}.at": _offsets(lengths[name])}
    arrays["popularities"] = np.rint(np.asarray(arrays["popularities"]) * _STEPS) / _STEPS
    arrays["origin_at"] = _offsets(arrays.pop("origin_counts"))
    arrays |= _spelling_arrays(fields["words"].numbers, spread, is_private=is_private)
    while fields:
        arrays |= _field_arrays(*fields.popitem())
    return arrays | _signature_arrays(arrays)


def arrays_of_words(words: Iterable[tuple[str, float]], spread: Spread = map) -> dict[str, Any]:
    """A segment that only adds these words, each with its popularity, to the vocabulary."""
    entries = [Placed(Entry(0, word, popularity, stored_words=NO_FORMS)) for word, popularity in words]
    return segment_arrays([Chunk(entries)], is_private=False, spread=spread)


def _spelling_arrays(keys: Collection[str], spread: Spread, *, is_private: bool) -> dict[str, Any]:
    """The keys of the most popular words come first."""
    numbers = {key: number for number, key in enumerate(sorted(keys))}
    words = [key for key in keys if key[0] == WORD and spelling.is_spelled(key[1:])]
    # What one scope is offered may not depend on another's words, so a private segment has them all.
    spelled = {key[1:]: numbers[key] for key in islice(words, None if is_private else spelling.MAX_WORDS)}
    index = np.frombuffer(bytearray().join(spread(spelling.indexed, spelling.batches_of(spelled))), np.uint64)
    index.sort()
    buckets = len(index) // 8 + 1
    first_hashes = (np.arange(buckets, dtype=np.uint64) << 32) + np.uint64(buckets - 1)
    starts = np.searchsorted(index, first_hashes // np.uint64(buckets) << 32)
    return {
        "spelling": index,
        "spelling_at": np.append(starts, len(index)).astype(np.uint32),
        "unspelled": array("I", [len(words) - len(spelled)]),
    }


def _content(file: IO[bytes]) -> bytes | mmap.mmap:
    if isinstance(file, BytesIO):
        return file.getvalue()
    file.flush()
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if file.tell() else b""


def _field_arrays(name: str, field: _Field) -> dict[str, Any]:
    keys = sorted(field.numbers)
    renumbered = np.empty(len(keys), np.uint32)
    renumbered[np.fromiter(map(field.numbers.__getitem__, keys), np.uint32)] = np.arange(len(keys))
    field.numbers.clear()
    held = renumbered[np.asarray(field.held)]
    owners = np.repeat(np.arange(len(field.counts), dtype=np.uint32), field.counts)
    pairs = np.sort(held.astype(np.uint64) << 32 | owners)
    pairs = np.delete(pairs, np.flatnonzero(pairs[1:] == pairs[:-1]))  # An entry may hold a key twice.
    postings = pairs.astype(np.uint32)
    posting_at = _offsets(np.bincount((pairs >> 32).astype(np.intp)))
    return strings_arrays(name, map(str.encode, keys)) | {
        f"{name}.held": held,
        f"{name}.held_at": _offsets(field.counts),
        f"{name}.postings": postings,
        f"{name}.posting_at": posting_at,
        f"{name}.tree": _tree_of_minimums(postings[posting_at[:-1]]),
    }


def _tree_of_minimums(leaves: Numbers) -> Numbers:
    """The children of node N are 2N and 2N + 1."""
    tree, end = np.concatenate([np.zeros_like(leaves), leaves]), len(leaves)
    while end > 1:
        first = (end + 1) // 2
        tree[first:end] = np.minimum(tree[2 * first : 2 * end : 2], tree[2 * first + 1 : 2 * end : 2])
        end = first
    return tree


def _signature_arrays(arrays: dict[str, Any]) -> dict[str, Any]:
    """The words are cut into 64 ranges with about as many postings each."""
    posting_at, postings = arrays["words.posting_at"], arrays["words.postings"]
    bits = (posting_at[:-1].astype(np.uint64) * 64 // max(len(postings), 1)).astype(np.uint8)
    signatures = np.zeros(len(arrays["popularities"]), np.uint64)
    np.bitwise_or.at(signatures, postings, np.repeat(np.uint64(1) << bits, np.diff(posting_at)))
    return {"bits": bits, "signatures": signatures[postings]}


def _offsets(lengths: Any) -> Numbers:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.uint32)
