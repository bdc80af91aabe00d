"""The query string of a request for suggestions."""

from urllib.parse import unquote_to_bytes

from app.replies import Problem
from app.suggester import Query
from core.manifest import Manifest
from core.policy import DEFAULT_SIZE, MAX_QUERY_CHARS, MAX_SIZE
from core.shelves import filter_shelves, locale_shelves

_NARROWING = ("language", "region", "kind", "repo")


def parse(query_string: bytes) -> dict[str, str]:
    """Unlike `parse_qsl`, this is quick, and reads raw and percent-encoded UTF-8 alike."""
    try:
        return {
            name.decode(): unquote_to_bytes(value.replace(b"+", b" ")).decode()
            for name, _, value in (pair.partition(b"=") for pair in reversed(query_string.split(b"&")))
        }
    except UnicodeDecodeError:
        raise Problem(400, "The query string must be percent-encoded UTF-8.") from None


def query_of(parameters: dict[str, str], manifest: Manifest, scopes: tuple[str, ...] = ()) -> Query:
    text, size = parameters.get("q", ""), parameters.get("size", str(DEFAULT_SIZE))
    if len(text) > MAX_QUERY_CHARS:
        raise Problem(400, f"q may hold at most {MAX_QUERY_CHARS} characters, and holds {len(text)}.")
    if not (size.isascii() and size.isdigit() and len(size) < 5 and 1 <= int(size) <= MAX_SIZE):
        raise Problem(400, f"size must be a whole number from 1 to {MAX_SIZE}.")
    language, region, kind, repo = values = [parameters.get(name, "") for name in _NARROWING]
    if any(len(value) > MAX_QUERY_CHARS for value in values):
        raise Problem(400, f"Each of {', '.join(_NARROWING)} may hold at most {MAX_QUERY_CHARS} characters.")
    shelves = [""]
    if kind or repo:
        shelves = filter_shelves(kind, repo)[:1] or shelves
    elif language or region:
        shelves[:0] = (shelf for shelf in locale_shelves(language, region) if shelf in manifest.locales)
    return Query(text, int(size), tuple(shelves), scopes)
