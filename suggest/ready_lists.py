"""The lists for the commonest keystrokes, made by the build and stored ready to send. All workers share them."""

import msgspec
from msgspec import Struct

from suggest import reply
from suggest.overlays import Overlays
from suggest.query import Query
from suggest.start import start_search
from suggest.validity import Validity

MAX_TYPED_CHARS = 40
_MAX_LIST_BYTES = 8_000


class ReadyList(Struct, array_like=True, gc=False):
    """What a query with no token, locale, filter or size gets from the version alone."""

    suggestions: bytes  # as JSON
    validity: Validity


_decode = msgspec.msgpack.Decoder(ReadyList).decode


def make_list(overlays: Overlays, typed: str) -> bytes | None:
    """The stored form. None if it is large, or if a node could not tell whether it is still right."""
    search = start_search(overlays, Query(typed))
    found = search.finish()
    if not (validity := search.validity(found)):
        return None
    suggestions = msgspec.json.encode(list(map(reply.public, found)))
    return (
        msgspec.msgpack.encode(ReadyList(suggestions, validity))
        if len(suggestions) <= _MAX_LIST_BYTES
        else None
    )


def find_list(overlays: Overlays, typed: str) -> ReadyList | None:
    lists = overlays.reader.ready_lists
    if lists and len(typed) <= MAX_TYPED_CHARS and (stored := lists.get(list_key(typed))):
        ready = _decode(stored)
        return ready if ready.validity.holds(overlays) else None
    return None


def list_key(typed: str) -> bytes:
    """An ASCII text has the same list in any letter case. The `|` is there because LMDB refuses an empty key."""
    return b"|" + typed.encode().lower() if typed.isascii() else b"|" + typed.encode()
