"""The one writer of segments: for public rows, private rows, runs of words and waiting changes alike."""

import mmap
from array import array
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from collections.abc import Iterable
from itertools import islice
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from core.index import spelling
from core.index.analysis import Chunk, Keys
from core.index.arrays import strings_arrays
from core.index.keys import WORD

Numbers = NDArray[np.uint32]

_STEPS = 2.0**32  # A popularity is a multiple of the inverse, so that scores are exact sums.


def segment_arrays(chunks: Iterable[Chunk], *, is_private: bool, folder: Path | None = None) -> dict[str, Any]:
    """The entries must come most popular first. `FlatSegment` says what the arrays hold.

    With a `folder`, their texts and data wait in files there, and take no memory.
    """
    whole, strings = Chunk(()), dict[str, Any]()
    with ExitStack() as stack:
        files: dict[str, IO[bytes]] = {
            name: stack.enter_context(TemporaryFile(dir=folder) if folder else BytesIO()) for name in whole.strings
        }
        for chunk in chunks:
            for name, keys in chunk.fields.items():
                _append(whole.fields[name], keys)
            for name, file in files.items():
                file.write(chunk.strings[name])
                whole.string_lengths[name] += chunk.string_lengths[name]
            for name in ("popularities", "identities", "lengths", "places", "origins", "origin_counts"):
                getattr(whole, name).extend(getattr(chunk, name))
        for name, file in files.items():
            strings |= {name: _content(file), f"{name}.at": _offsets(whole.string_lengths[name])}

    arrays: dict[str, Any] = strings | {
        "popularities": np.rint(np.asarray(whole.popularities) * _STEPS) / _STEPS,
        "identities": np.frombuffer(whole.identities, np.uint64),
        "lengths": whole.lengths,
        "places": whole.places,
        "origins": whole.origins,
        "origin_at": _offsets(whole.origin_counts),
    }
    # Words were numbered as they came, so the best come first.
    words = [key for key in whole.fields["words"].numbers if key[0] == WORD and spelling.is_spelled(key[1:])]
    numbers = {key: number for number, key in enumerate(sorted(whole.fields["words"].numbers))}
    # What one scope is offered may not depend on another's words, so a private segment has them all.
    spelled = {key[1:]: numbers[key] for key in islice(words, None if is_private else spelling.MAX_WORDS)}
    arrays["spelling"] = np.sort(np.fromiter(spelling.spelling_index(spelled), np.uint64))
    buckets = len(arrays["spelling"]) // 8 + 1
    in_buckets = ((arrays["spelling"] >> 32) * buckets >> 32).astype(np.intp)
    arrays["spelling_at"] = _offsets(np.bincount(in_buckets, minlength=buckets))
    arrays["unspelled"] = array("I", [len(words) - len(spelled)])
    while whole.fields:
        arrays |= _field_arrays(*whole.fields.popitem())
    return arrays | _signature_arrays(arrays)


def _content(file: IO[bytes]) -> bytes | mmap.mmap:
    if isinstance(file, BytesIO):
        return file.getvalue()
    file.flush()
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if file.tell() else b""


def _append(whole: Keys, more: Keys) -> None:
    renumbered = np.fromiter(map(whole.numbers.__getitem__, more.numbers), np.uint32)
    whole.held.frombytes(renumbered[np.asarray(more.held)].tobytes())
    whole.counts += more.counts


def _field_arrays(name: str, field: Keys) -> dict[str, Any]:
    keys = sorted(field.numbers)
    renumbered = np.empty(len(keys), np.uint32)
    renumbered[np.fromiter(map(field.numbers.__getitem__, keys), np.uint32)] = np.arange(len(keys))
    field.numbers.clear()
    held = renumbered[np.asarray(field.held)]
    owners = np.repeat(np.arange(len(field.counts), dtype=np.uint32), field.counts)
    pairs = np.sort(held.astype(np.uint64) << 32 | owners)
    pairs = pairs[np.diff(pairs, prepend=np.iinfo(np.uint64).max * np.ones(1, np.uint64)) != 0]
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
    return {"bits": bits, "signatures": signatures}


def _offsets(lengths: Any) -> Numbers:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.uint32)
