"""A whole drop-down in one request. Each section is answered, and cached, as a request of its own would be."""

import re
import zlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

import msgspec
from msgspec import Raw

from app.http import CORS, JSON, NO_STORE, PRIVATE, VARY, Problem, Reply, with_body
from app.parameters import check_length, parse, typed_in
from core.limits import MAX_SECTIONS
from core.settings import NAME

SECTION = rf"({NAME.pattern})(?::([^:]*)(?::([^:]*))?)?"

_LONGEST_CACHED = 2_000


class Section(NamedTuple):
    """One list of the drop-down."""

    collection: str
    parameters: bytes  # what follows `q` in its own request
    head: bytes  # the start of its JSON object


class Answer(NamedTuple):
    """One section's reply, and whether it is the same for everyone and stays so."""

    reply: Reply
    is_cacheable: bool


def sections_reply(
    query_string: bytes,
    if_none_match: bytes,
    has_token: bool,
    max_age: int,
    answer: Callable[[str, bytes], Answer],
) -> Reply:
    typed, text, others = typed_in(query_string)
    sections = (_cached_sections if len(others) <= _LONGEST_CACHED else _sections)(others)
    answers = [answer(one.collection, b"q=" + typed + one.parameters) for one in sections]
    listed = [_as_json(section, one.reply) for section, one in zip(sections, answers, strict=True)]
    content = msgspec.json.encode({"query": text, "sections": listed})
    if has_token or not all(one.is_cacheable for one in answers):
        return with_body(200, JSON + CORS + (PRIVATE if has_token else NO_STORE), content)
    etag = b'"%08x-%x"' % (zlib.crc32(content), len(content))
    caching = b"etag: W/%s\r\ncache-control: public, max-age=%d\r\n%s%s" % (etag, max_age, CORS, VARY)
    return Reply(304, caching, b"") if etag in if_none_match else with_body(200, caching + JSON, content)


def _sections(query_string: bytes) -> Sequence[Section]:
    """A filter belongs to the section before it, or to all if there is none. Other parameters hold for all."""
    shared: list[tuple[str, str]] = []
    own: list[tuple[str, str, list[tuple[str, str]]]] = []
    for name, value in parse(query_string):
        check_length(name, value)
        if name == "section":
            if not (parts := re.fullmatch(SECTION, value)):
                raise Problem(400, "A section is like COLLECTION, COLLECTION:KIND or COLLECTION:KIND:SIZE.")
            given = (("kind", parts[2]), ("list_size", parts[3]))
            own.append((parts[1], parts[2] or "", [pair for pair in given if pair[1]]))
        elif name != "format":
            (own[-1][2] if name == "filter" and own else shared).append((name, value))
    if not 0 < len(own) <= MAX_SECTIONS:
        raise Problem(400, f"Name 1 to {MAX_SECTIONS} sections, like section=shop:product:5.")
    return [
        Section(
            collection,
            "".join(f"&{quote(name)}={quote(value)}" for name, value in pairs + shared).encode(),
            msgspec.json.encode({"collection": collection, "kind": kind})[:-1] + b",",
        )
        for collection, kind, pairs in own
    ]


_cached_sections = lru_cache(500)(_sections)


def _as_json(section: Section, reply: Reply) -> Raw:
    rest = reply.body[1:] if reply.status == 200 else b'"suggestions":[],"error":%s}' % reply.body
    return Raw(section.head + rest)
