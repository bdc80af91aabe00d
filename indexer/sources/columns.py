"""Which column plays which role."""

import re
from collections.abc import Iterable, Mapping, Sequence

from core.errors import ForetypeError
from core.sources import Role

# The usual names for each role, in tiers. A name in an earlier tier wins; two in one tier are ambiguous.
USUAL_NAMES: dict[Role, Sequence[str]] = {
    "text": (
        "text",
        "query userquery searchquery searchterm searchterms searchphrase term keyword phrase suggestion message",
        "q search queries topqueries terms keywords word",
        "name title label",
    ),
    # Visits before impressions: they are nearer to the number of people, which the threshold is about.
    "count": (
        "count",
        "weight frequency freq popularity searches searchcount",
        "visits",
        "impressions score",
    ),
    "aliases": ("aliases alias",),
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
    "clicked": ("clicked", "click clicks"),
    "results": ("results resultcount resultscount numresults nbhits", "hits"),
    "channel": ("channel",),
}


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def could_hold_text(name: str, named: Mapping[Role, str]) -> bool:
    if "text" in named:
        return name.strip().casefold() == named["text"].strip().casefold()
    return any(plain(name) in tier.split() for tier in USUAL_NAMES["text"])


def find_roles(
    source: str, header: Sequence[str], wanted: Iterable[Role], named: Mapping[Role, str]
) -> dict[Role, str]:
    """`named` holds the user's --column choices. An empty name says that no column has the role."""
    found: dict[Role, str] = {}
    free = [name for name in header if name.casefold() not in {other.casefold() for other in named.values()}]
    for role in wanted:
        column = _named(source, header, role, named[role]) if role in named else _usual(source, free, role)
        if column:
            found[role] = column
    if "text" not in found:
        raise no_text_column(source, header)
    return found


def no_text_column(source: str, header: Sequence[str]) -> ForetypeError:
    return ForetypeError(
        f"{source}: no column is named `text` or `query`; the first row has {_listed(header)}. "
        "Add a header row, or name the column with --column text=NAME. "
        "A list of one term a line needs no header if its file name ends in .txt."
    )


def _named(source: str, header: Sequence[str], role: Role, name: str) -> str | None:
    if not name or name in header:
        return name
    for column in header:
        if column.casefold() == name.strip().casefold():
            return column
    raise ForetypeError(f"{source}: --column {role}={name} names no column. There are {_listed(header)}.")


def _usual(source: str, header: Sequence[str], role: Role) -> str | None:
    for tier in USUAL_NAMES[role]:
        matching = [name for name in header if plain(name) in tier.split()]
        if len(matching) > 1:
            raise ForetypeError(
                f"{source}: each of {_listed(matching)} could be the {role}. Choose with --column {role}=NAME."
            )
        if matching:
            return matching[0]
    return None


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:20]) or "none"
