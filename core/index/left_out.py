"""A build's record of what it left out, and why. It holds short hashes, and no text."""

from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterable, Mapping
from zlib import crc32

from core.text.folding import fold

MAX_RECORDS = 5_000  # They travel in the manifest.

_BYTES = 4


def packed(texts_and_reasons: Iterable[tuple[str, str]]) -> dict[str, str]:
    by_reason: dict[str, set[bytes]] = defaultdict(set)
    for text, reason in texts_and_reasons:
        by_reason[reason].add(_hash(text))
    return {reason: b64encode(b"".join(sorted(some))).decode() for reason, some in sorted(by_reason.items())}


def reasons_for(text: str, record: Mapping[str, str]) -> list[str]:
    wanted, lists = _hash(text), ((reason, b64decode(some)) for reason, some in record.items())
    return [
        reason
        for reason, some in lists
        if any(some.startswith(wanted, at) for at in range(0, len(some), _BYTES))
    ]


def _hash(text: str) -> bytes:
    return crc32(fold(text).encode(errors="replace")).to_bytes(_BYTES)
