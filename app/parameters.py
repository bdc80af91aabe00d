"""The query string of a request for suggestions."""

from urllib.parse import unquote_to_bytes

from app.http import Problem
from app.suggester import Query
from core.index.manifest import Manifest
from core.policy import DEFAULT_SIZE, MAX_QUERY_CHARS, MAX_SIZE
from core.shelves import filter_shelves, locale_shelves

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


def query_of(parameters: dict[str, str], manifest: Manifest, scopes: tuple[str, ...] = ()) -> Query:
    for name, value in parameters.items():
        if len(value) > LIMITS.get(name, len(value)):
            raise Problem(400, f"{name} may hold at most {LIMITS[name]} characters, and holds {len(value)}.")
    text, size = parameters.get("q", ""), parameters.get("size")
    if size is None:
        if len(parameters) == 1 and text:  # most keystrokes
            return Query(text, DEFAULT_SIZE, ("",), scopes)
        size = str(DEFAULT_SIZE)
    if not (size.isascii() and size.isdigit() and len(size) < 5 and 1 <= int(size) <= MAX_SIZE):
        raise Problem(400, f"size must be a whole number from 1 to {MAX_SIZE}.")
    language, region, kind, repo = [
        parameters.get(name, "") for name in ("language", "region", "kind", "repo")
    ]
    shelves = [""]
    if kind or repo:
        shelves = filter_shelves(kind, repo)[:1] or shelves
    elif language or region:
        shelves[:0] = (shelf for shelf in locale_shelves(language, region) if shelf in manifest.locales)
    return Query(text, int(size), tuple(shelves), scopes)
