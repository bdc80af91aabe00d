"""Shelves are the ranked lists within a version: the global one, "", and one for each locale or filter.

A shelf holds its own copies of entries, so a filter applies before the top K is cut.
"""

import hashlib
from functools import cache, lru_cache
from urllib.parse import quote

import pycountry

from core.text.folding import fold

MAX_SCOPE_BYTES = 128
_MAX_VALUE_CHARS = 40


def locale_shelves(language: str, region: str) -> list[str]:
    """From the most specific to the least, without the global one."""
    return _combinations(language=language_code(language), region=region_code(region))


def filter_shelves(kind: str, repo: str) -> list[str]:
    """The first is the one that meets both filters."""
    return _combinations(kind=kind.strip().lower(), repo=repo.strip().lower())


def is_scope(text: str) -> bool:
    return text == text.strip() and text.isprintable() and 0 < len(text.encode()) <= MAX_SCOPE_BYTES


@lru_cache(maxsize=4_000)
def scope_tag(scope: str) -> str:
    """A short stand-in of fixed length, so that no scope's name can run into another's keys."""
    return hashlib.blake2s(scope.encode(), digest_size=12).hexdigest()


@lru_cache(maxsize=1_000)
def language_code(name: str) -> str:
    """`de-CH`, `DE` and `German` are all `de`."""
    folded = fold(name).replace("_", "-").partition("-")[0]
    return _codes("languages").get(folded, folded) if len(folded) > 2 else folded


@lru_cache(maxsize=1_000)
def region_code(name: str) -> str:
    """`CH`, `CHE` and `Switzerland` are all `ch`. Other names, such as a team's own regions, stay."""
    folded = fold(name)
    return _codes("countries").get(folded, folded) if len(folded) > 2 else folded.replace("uk", "gb")


@cache
def _codes(kind: str) -> dict[str, str]:
    return {
        fold(name): item.alpha_2.lower()
        for item in getattr(pycountry, kind)
        if hasattr(item, "alpha_2")
        for field in ("name", "common_name", "official_name", "alpha_3")
        if (name := dict(item).get(field))
    }


def _combinations(**facets: str) -> list[str]:
    parts = [f"{name}={_short(value)}" for name, value in facets.items() if value]
    return [",".join(parts), *parts] if len(parts) > 1 else parts


def _short(value: str) -> str:
    quoted = quote(value, safe="")
    return quoted if len(quoted) <= _MAX_VALUE_CHARS else scope_tag(value)
