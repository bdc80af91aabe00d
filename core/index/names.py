"""The names of facets, locales and scopes. Each locale has a ranked list of its own, with its own copies of entries."""

import hashlib
import re
from functools import cache, lru_cache
from urllib.parse import quote, unquote

import pycountry

from core.text.folding import fold

MAX_SCOPE_BYTES = 128
AUTHOR, CHANNEL = "from", "in"  # the facets of what was said in messages
SEARCH = "kind:search"  # the kind of what people searched for, and of a text that is no entry
RUNS = "runs"  # in place of a locale, it names the list that suggestions are composed from

# Reserved facets, which no request can name.
LANGUAGE = "LANGUAGE"  # of a row whose source has such a column
GIVES, GIVEN = "GIVES", "GIVEN"  # A product and the entry for its brand have the same value of these.
ENOUGH = "ENOUGH"  # a channel in which enough people said a public phrase
CONVERSATION = "CONVERSATION"  # in place of a channel, for direct messages
PUT = "ORIGIN:put"  # a whole value, of a row that no source has given
SPELLED = "SPELLED"  # a search that was merged into this one
SEARCHED = "SEARCHED"  # the place of a searched column among them, a colon, and its text
GROUP = "GROUP"  # The variants of one product have the same value.
MESSAGE = "MESSAGE"  # the message that a file was attached to

_MAX_VALUE_CHARS = 40
_POINT_ZERO = re.compile(r"^(\d+)\.0$")


def locales_of(language: str, region: str) -> list[str]:
    """From the most specific to the least, without the global one."""
    return _combinations(language=language_code(language), region=region_code(region))


def split_locale(locale: str) -> tuple[str, str]:
    """Its language, and the locale that is left without that."""
    if not locale.startswith("language="):
        return "", locale
    language, _, rest = locale.removeprefix("language=").partition(",")
    return unquote(language), rest


def channel_key(given: str) -> str:
    """The same for every spelling of a channel's id. In a table, its name stands for that."""
    return comparable(given.strip().lstrip("#"))


def facet_name(column: str) -> str:
    return fold(column)


def facet_value(facet: str, value: str) -> str:
    """As entries and filters name it."""
    return f"{facet}:{comparable(value)}"


@lru_cache(maxsize=10_000)
def comparable(value: str) -> str:
    """Folded, and with `42.0` as `42`, since that is how pandas saves a column that has blanks."""
    return _POINT_ZERO.sub(r"\1", fold(value))


def is_scope(text: str) -> bool:
    return text == text.strip() and text.isprintable() and 0 < len(text.encode()) <= MAX_SCOPE_BYTES


@lru_cache(maxsize=4_000)
def scope_tag(scope: str) -> str:
    """A short stand-in of fixed length, so that no version holds a scope's name."""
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
