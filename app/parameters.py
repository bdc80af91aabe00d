"""The query string of a request for suggestions."""

from urllib.parse import unquote_to_bytes

from app.http import Problem
from core.index.names import facet_value, locales_of
from core.limits import DEFAULT_SIZE, MAX_QUERY_CHARS, MAX_SIZE
from suggest.query import Query

# The most characters of each. Percent-encoded, they all fit in one request line.
LIMITS = {"q": MAX_QUERY_CHARS, "language": 64, "region": 64, "kind": 64, "repo": 200}


def parse(query_string: bytes) -> dict[str, str]:
    """Unlike `parse_qsl`, this is quick, and reads raw and percent-encoded UTF-8 alike."""
    try:
        if query_string.startswith(b"q=") and b"&" not in query_string:  # most keystrokes
            value = query_string[2:].replace(b"+", b" ").replace(b"%20", b" ")
            return {"q": (unquote_to_bytes(value) if b"%" in value else value).decode()}
        return {
            name.decode(): unquote_to_bytes(value.replace(b"+", b" ")).decode()
            for name, _, value in (pair.partition(b"=") for pair in reversed(query_string.split(b"&")))
        }
    except UnicodeDecodeError:
        raise Problem(400, "The query string must be percent-encoded UTF-8.") from None


def wants_opensearch(parameters: dict[str, str]) -> bool:
    if (wanted := parameters.get("format", "json")) not in ("json", "opensearch"):
        raise Problem(400, "format must be json or opensearch.")
    return wanted == "opensearch"


def query_of(parameters: dict[str, str], scopes: tuple[str, ...] = ()) -> Query:
    for name, value in parameters.items():
        if len(value) > LIMITS.get(name, len(value)):
            raise Problem(400, f"{name} may hold at most {LIMITS[name]} characters, and holds {len(value)}.")
    text, size = parameters.get("q", ""), parameters.get("size")
    if size is None:
        if len(parameters) == 1 and text:  # most keystrokes
            return Query(text, DEFAULT_SIZE, (), scopes)
        size = str(DEFAULT_SIZE)
    if not (size.isascii() and size.isdigit() and len(size) < 5 and 1 <= int(size) <= MAX_SIZE):
        raise Problem(400, f"size must be a whole number from 1 to {MAX_SIZE}.")
    locales = locales_of(parameters.get("language", ""), parameters.get("region", ""))
    filters = [
        (facet_value(name, parameters[name]),)
        for name in ("kind", "repo")
        if parameters.get(name, "").strip()
    ]
    return Query(text, int(size), tuple(locales), scopes, tuple(filters))
