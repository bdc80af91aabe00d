"""The query string of a request for suggestions."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from app.http import Problem
from app.live.collection import Collection
from core.experiments import BUCKETS
from core.index.filters import NOT, Filters, comparison_in
from core.index.names import facet_name, facet_value, locales_of
from core.limits import DEFAULT_SIZE, MAX_FILTERS, MAX_QUERY_CHARS, MAX_SIZE
from core.rows.cells import MAX_TEXT_CHARS
from suggest.overlays import Overlays
from suggest.query import Query

# The most characters of each.
LIMITS = {
    "q": MAX_QUERY_CHARS,
    "language": 64,
    "region": 64,
    "kind": 64,
    "repo": 200,
    "filter": MAX_TEXT_CHARS,
}

_LOCALE = ("language", "region")
_SHARED = ("size", "format", *_LOCALE)  # the names that facets often have too
_OWN = ("q", "list_size", "filter", *_SHARED)
_SIZES = set(map(str, range(1, MAX_SIZE + 1)))
_FORMATS = ("json", "opensearch")
_ALWAYS_FACETS = ("kind", "repo")
_LONGEST_CACHED = 500


class Options(NamedTuple):
    """All of a request but its typed text. They are the same for each keystroke of a search."""

    size: int = DEFAULT_SIZE
    locales: tuple[str, ...] = ()
    filters: Filters = ()
    is_for_browser: bool = False  # whether it asks for the OpenSearch format
    namesakes: tuple[tuple[str, str], ...] = ()  # its parameters that have the name of a facet


DEFAULT_OPTIONS = Options()


def parse(query_string: bytes) -> list[tuple[str, str]]:
    """Unlike `parse_qsl`, this reads raw and percent-encoded UTF-8 alike."""
    pairs = (pair.partition(b"=") for pair in query_string.split(b"&") if pair)
    return [(_decoded(name), _decoded(value)) for name, _, value in pairs]


def split_bucket(query_string: bytes) -> tuple[int | None, bytes]:
    """The bucket, and the rest. So the buckets that get one version share its cached replies."""
    pairs = query_string.split(b"&")
    given = next((pair.removeprefix(b"bucket=") for pair in pairs if pair.startswith(b"bucket=")), b"")
    if given and not (given.isdigit() and len(given) < 5 and int(given) < BUCKETS):
        raise Problem(400, f"bucket must be a whole number from 0 to {BUCKETS - 1}.")
    return int(given) if given else None, b"&".join(pair for pair in pairs if not pair.startswith(b"bucket="))


def typed_in(query_string: bytes) -> tuple[bytes, str, bytes]:
    """The typed text as it was sent and as text, and the other parameters."""
    if query_string.startswith(b"q=") and b"&" not in query_string:  # most keystrokes
        typed, others = query_string[2:], b""
    else:
        before, _, rest = (b"&" + query_string).partition(b"&q=")
        typed, _, after = rest.partition(b"&")
        others = before + b"&" + after
    if len(text := _decoded(typed)) > MAX_QUERY_CHARS:
        raise _too_long("q", text)
    return typed, text, others


def query_of(
    query_string: bytes, collection: Collection, scopes: tuple[str, ...] = ()
) -> tuple[Query, Options]:
    _, text, others = typed_in(query_string)
    options = DEFAULT_OPTIONS
    if others:
        read = _cached_options if len(others) <= _LONGEST_CACHED else _options
        options = read(others, collection.facets, collection.published)
        if options.namesakes:
            options = _settled(options, collection.overlays, scopes)
    return Query(text, options.size, options.locales, scopes, options.filters), options


def _options(query_string: bytes, facets: tuple[str, ...], published: tuple[str, ...]) -> Options:
    # `size=XL` can only be a filter.
    pairs = [
        ("filter", f"{name}:{value}") if name in facets and not _suits(name, value) else (name, value)
        for name, value in parse(query_string)
    ]
    for name, value in pairs:
        check_length(name, value)
    first = dict(reversed(pairs))
    if not _suits("size", size := first.get("list_size", first.get("size", str(DEFAULT_SIZE)))):
        raise Problem(400, f"size must be a whole number from 1 to {MAX_SIZE}.")
    if not _suits("format", wanted := first.get("format", "json")):
        raise Problem(400, "format must be json or opensearch.")
    locales = locales_of(first.get("language", ""), first.get("region", ""))
    namesakes = tuple((name, value) for name, value in pairs if name in facets and name in _SHARED)
    return Options(
        int(size), tuple(locales), _filters(pairs, facets, published), wanted == "opensearch", namesakes
    )


_cached_options = lru_cache(2_000)(_options)


def _suits(parameter: str, value: str) -> bool:
    if parameter == "size":
        return value.lstrip("0") in _SIZES and len(value) < 5
    return parameter != "format" or value in _FORMATS


def _settled(options: Options, overlays: Overlays, scopes: tuple[str, ...]) -> Options:
    """A parameter may be meant as a filter if some entry has its value. A locale can be both."""
    values: dict[str, list[str]] = defaultdict(list)
    for name, given in options.namesakes:
        if overlays.has_value(value := facet_value(name, given), scopes):
            if name not in _LOCALE:
                length = f", or list_size={given} for the length of the list" if name == "size" else ""
                raise Problem(400, f"{name} is a facet too. Write filter={name}:{given} for that{length}.")
            values[name].append(value)
    return options._replace(filters=(*options.filters, *map(tuple, values.values())))


def _filters(pairs: list[tuple[str, str]], facets: tuple[str, ...], published: tuple[str, ...]) -> Filters:
    """`filter=category:shoes`, or for short `category=shoes`."""
    groups: dict[str, set[str]] = defaultdict(set)
    for name, given in pairs:
        facet = facet_name(name)
        if name == "filter" and given.strip():
            one = filter_of(given, facets, published)
            groups[one if one.startswith(NOT) else one.partition(":")[0]].add(one)
        elif name not in _OWN and facet in (*facets, *_ALWAYS_FACETS) and given.strip():
            groups[facet].add(facet_value(facet, given))
    if sum(map(len, groups.values())) > MAX_FILTERS:
        raise Problem(400, f"A request may have {MAX_FILTERS} filters.")
    return tuple(sorted(tuple(sorted(some)) for some in groups.values()))


def filter_of(given: str, facets: tuple[str, ...], published: tuple[str, ...]) -> str:
    """As the search takes it. A number may be in a published column too."""
    sign, rest = (NOT, given.strip()[1:]) if given.strip().startswith(NOT) else ("", given.strip())
    name, _, value = rest.partition(":")
    if comparison := comparison_in(rest):
        name, value = comparison[1], comparison[2] + comparison[3]
        if facet_name(name) in (*facets, *published):
            return sign + facet_name(name) + value
    elif value.strip() and facet_name(name) in (*facets, "kind"):
        return sign + facet_value(facet_name(name), value)
    forms = "A filter is like category:shoes, -category:shoes or price<100."
    declared = f"The facets are: {', '.join(facets)}." if facets else "Declare one with --facet COLUMN."
    fault = f"{name[:40]!r} is no facet." if value.strip() else forms
    raise Problem(400, f"{fault} {declared}")


def _decoded(value: bytes) -> str:
    value = value.replace(b"+", b" ").replace(b"%20", b" ")
    try:
        return (unquote_to_bytes(value) if b"%" in value else value).decode()
    except UnicodeDecodeError:
        raise Problem(400, "The query string must be percent-encoded UTF-8.") from None


def check_length(name: str, value: str) -> None:
    if len(value) > LIMITS.get(name, len(value)):
        raise _too_long(name, value)


def _too_long(name: str, value: str) -> Problem:
    return Problem(400, f"{name} may hold at most {LIMITS[name]} characters, and holds {len(value)}.")
