"""Which column plays which role."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from core.errors import ForetypeError
from core.sources import Role
from core.text.words import split_humps, words_of

# The usual names for each role, in tiers. A name in an earlier tier wins; two in one tier are ambiguous.
# A name is in lower case, with no spaces or punctuation. `*` stands for any letters.
USUAL_NAMES: dict[Role, Sequence[str]] = {
    "text": (
        "text",
        "query userquery searchquery searchterm searchterms searchphrase term keyword phrase suggestion message",
        "q search queries topqueries terms keywords word",
        "name title label",
        "productname producttitle",
        "suggest",
        "searchkeyword sitesearchkeyword searchtext querytext suchbegriff suchanfrage häufigstesuchanfragen",
        "rowlabels zeilenbeschriftungen",
    ),
    # Visits before impressions: they are nearer to the number of people, which the threshold is about.
    "count": (
        "count",
        "weight frequency freq popularity searches searchcount",
        "visits",
        "impressions score",
        "sumof* countof* summevon* anzahlvon*",  # a pivot table's
    ),
    "id": ("id", "objectid"),
    "aliases": ("aliases alias",),
    "group": ("itemgroupid", "group", "parent", "parentsku", "handle"),
    "time": ("time timestamp datetime ts", "date createdat eventtime", "day", "week", "month"),
    "user": (
        "user userid",
        "uid username author",
        "clientid visitorid visitor",
        "sessionid session",
        "ip clientip",
    ),
    "scope": ("scope scopes",),
    "language": ("language lang", "locale"),
    "region": ("region", "country countrycode"),
    "clicked": ("clicked", "click clicks klicks"),
    "results": ("results resultcount resultscount numresults nbhits", "hits"),
    "channel": ("channel",),
}
# A report of searches: from Google Analytics, Search Console, Matomo or Magento. People come before searches.
REPORT_NAMES: dict[Role, Sequence[str]] = USUAL_NAMES | {
    "count": (
        "count",
        "totalusers nutzerinsgesamt",
        "users uniqueusers uniquevisitors nbuniqvisitors visitors",
        "activeusers aktivenutzer",
        *USUAL_NAMES["count"],
        "totaluniquesearches uniquesearches nbvisits sessions",
        "eventcount ereignisanzahl totalsearches numberofsearches suchen anzahl impressionen popularityscore",
        "uses hits nbhits",
    ),
}
TERM_ROLES: tuple[Role, ...] = ("text", "count", "id", "aliases", "scope", "language", "region", "group")
ALWAYS_PUBLISHED = ("url", "image")
_OPEN_VALUES = {
    "private isprivate privatechannel isim ismpim isdm confidential isconfidential issecret isrestricted": (
        r"|0|0\.0|false|f|no|n|public|falsch|nein"
    ),
    "ispublic": r"1|1\.0|true|t|yes|y|wahr|ja",
    "channeltype conversationtype roomtype": "public|public[_ ]channel|channel|open|o|c|standard",
    # Shops use these names too, with values of their own.
    "visibility channelvisibility privacy channelprivacy access classification": (
        "(?s)(?!private|confidential|secret|restricted|internal).*"
    ),
}
_OF_A_PRODUCT = {"price", "sku"}
_NAMING = {"title", "name", "text", "label", "product", "item", "description", "sku"}
_GROUPING = {
    "artist", "author", "authors", "brand", "brands", "categories", "category", "department", "genre", "genres",
    "manufacturer", "publisher", "section", "tag", "tags", "type", "vendor",
}  # fmt: skip


def words_in(name: str) -> set[str]:
    """`Cost price`, `cost_price` and `costPrice` all hold `price`."""
    return set(words_of(split_humps(name).casefold()))


def is_usual_name(name: str) -> bool:
    tiers = (tier for tiers in REPORT_NAMES.values() for tier in tiers)
    return plain(name) in ALWAYS_PUBLISHED or _is_among(name, " ".join(tiers))


def _is_among(name: str, usual: str) -> bool:
    bare, names = plain(name), usual.split()
    return bare in names or any(fnmatchcase(bare, one) for one in names if "*" in one)


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def could_hold_text(name: str, named: Mapping[Role, str]) -> bool:
    return _could_hold("text", name, named)


def could_hold_count(name: str, named: Mapping[Role, str]) -> bool:
    return _could_hold("count", name, named) or _could_hold("count", name, {})


def _could_hold(role: Role, name: str, named: Mapping[Role, str]) -> bool:
    if role in named:
        return name.strip().casefold() == named[role].strip().casefold()
    return _is_among(name, " ".join(REPORT_NAMES[role]))


def find_roles(
    source: str,
    header: Sequence[str],
    wanted: Iterable[Role],
    named: Mapping[Role, str],
    usual: Mapping[Role, Sequence[str]] = USUAL_NAMES,
) -> dict[Role, str]:
    """`named` holds the user's --column choices. An empty name says that no column has the role."""
    found: dict[Role, str] = {}
    free = [name for name in header if name.casefold() not in {other.casefold() for other in named.values()}]
    for role in wanted:
        column = (
            find_named(source, header, f"--column {role}=", named[role])
            if role in named
            else _usual(source, [name for name in free if name not in found.values()], role, usual[role])
        )
        if column:
            found[role] = column
    if "text" not in found:
        raise no_text_column(source, header)
    if "count" not in named and plain(found.get("count", "")) == "weight":
        _refuse_a_products_weight(source, header, found["count"])
    return found


def find_data(
    source: str, header: Sequence[str], named: Sequence[str], usual: Mapping[str, str]
) -> dict[str, str]:
    """The columns that replies carry, by their keys in `data`. `named` holds the user's --data choices."""
    chosen = {name: find_named(source, header, "--data ", name) for name in named if name}
    return {
        key: name for key, name in usual.items() if name not in chosen.values() or plain(name) != key
    } | chosen


def usual_data(header: Sequence[str]) -> dict[str, str]:
    return {plain(name): name for name in header if plain(name) in ALWAYS_PUBLISHED}


def is_attribute(column: str, header: Sequence[str], *, has_other_name: bool) -> bool:
    """Whether a column holds what many rows share, as a brand, and not each row's own name.

    `has_other_name` says that an earlier source took the rows' names from another column.
    """
    if not words_in(column) & _GROUPING:
        return has_other_name and not words_in(column) & _NAMING
    others = (words for words in map(words_in, header) if not words & _GROUPING)
    return has_other_name or any(words & _NAMING for words in others)


def scope_lookalikes(header: Iterable[str], used: Iterable[str]) -> list[str]:
    """The unused columns that may say who can see a row."""
    taken = set(used)
    return [name for name in header if name not in taken and {"scope", "scopes"} & words_in(name)]


@lru_cache(maxsize=1_000)
def privacy_pattern(column: str) -> str:
    """For a column that says whether a row is private: what the cells of the open ones match, in lower case."""
    return next((pattern for names, pattern in _OPEN_VALUES.items() if _is_among(column, names)), "")


def marks_as_private(column: str, cell: str) -> bool:
    pattern = privacy_pattern(column)
    return bool(pattern) and not re.fullmatch(pattern, cell.strip().lower())


def _refuse_a_products_weight(source: str, header: Sequence[str], weight: str) -> None:
    if product := next((name for name in header if words_in(name) & _OF_A_PRODUCT), None):
        raise ForetypeError(
            f"{source}: beside {product!r}, {weight!r} could be a popularity or how heavy a product is. To rank "
            f"by it, add --column count={weight}. Otherwise name another column, or none with --column count=."
        )


def no_text_column(source: str, header: Sequence[str]) -> ForetypeError:
    return ForetypeError(
        f"{source}: no column is named `text` or `query`; the first row has {listed(header)}. "
        "Add a header row, or name the column with --column text=NAME. "
        "If each line is one term, add --format lines."
    )


def find_named(source: str, header: Sequence[str], flag: str, name: str) -> str:
    if not name or name in header:
        return name
    for column in header:
        if column.casefold() == name.strip().casefold():
            return column
    raise ForetypeError(f"{source}: {flag}{name} names no column. There are {listed(header)}.")


def _usual(source: str, header: Sequence[str], role: Role, tiers: Sequence[str]) -> str | None:
    for tier in tiers:
        matching = [name for name in header if _is_among(name, tier)]
        if len(matching) > 1:
            raise ForetypeError(
                f"{source}: each of {listed(matching)} could be the {role}. Choose with --column {role}=NAME."
            )
        if matching:
            return matching[0]
    return None


def listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:20]) or "none"
