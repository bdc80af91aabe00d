"""The searches among a web server's requests, whatever the form of its log. The address is the person."""

import re
from collections.abc import Sequence
from dataclasses import replace
from ipaddress import ip_network
from urllib.parse import quote

from pydantic import IPvAnyNetwork

from core.addresses import client_behind, parse_address
from core.rows.columns import could_hold_text, plain, scope_lookalikes
from core.sources import Source
from indexer.formats.sheet import Sheet
from indexer.rows import Tally
from indexer.workspace import literal

# What servers, proxies and CDNs call each part of a request, in lower case and with no punctuation.
_NAMES = {
    "request": "request requesturi requesturl requestline requestpath uri url path csuriquery args query "
    "querystring clientrequesturi httprequestrequesturl",
    "address": "remoteaddr remoteip remoteaddress cip clientip clienthost clientaddr ip "
    "requestclientip requestremoteip httprequestremoteip",
    "forwarded": "httpcfconnectingip cfconnectingip httpxforwardedfor xforwardedfor csxforwardedfor forwardedfor "
    "xff httpxrealip xrealip httptrueclientip trueclientip originalip",
    "time": "timeiso8601 timestamp timelocal datetime ts startutc edgestarttimestamp msec time date",
    "status": "status statuscode scstatus responsestatus downstreamstatus edgeresponsestatus httprequeststatus",
    "agent": "httpuseragent useragent csuseragent agent requestuseragent clientrequestuseragent "
    "requestheadersuseragent httprequestuseragent",
}
# The same, where Caddy and Google's load balancer nest them.
NESTED_PATHS = (
    *("request.uri", "request.client_ip", "request.remote_ip", "request.headers.User-Agent"),
    *("httpRequest.requestUrl", "httpRequest.remoteIp", "httpRequest.status", "httpRequest.userAgent"),
)
_INTERNAL = [
    ip_network(one) for one in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "127.0.0.0/8", "fc00::/7")
]
_OF_CLOUDFRONT = "xedgelocation"
_CRAWLER = r"(?i)bot\b.*http|[a-z]bot/|crawler|spider|slurp"


def holds_requests(sheet: Sheet, source: Source) -> bool:
    """A column named `query` may hold searches, or whole query strings."""
    has_people = "user" in source.columns or _cells(sheet, "address")
    if "text" in source.columns or not (has_people and _cells(sheet, "request")):
        return False
    texts = [cell for name, cell in sheet.cells.items() if could_hold_text(name, {})]
    return all(_is_mostly_parameters(sheet, cell) for cell in texts)


def searches_in(sheet: Sheet, source: Source, tally: Tally) -> Sheet:
    before, parameter = len(sheet), source.query_param
    address, time, status, agent = (_first(sheet, part) for part in ("address", "time", "status", "agent"))
    names = "|".join(sorted({re.escape(parameter), quote(parameter)}))
    request = f"concat_ws(' ?', '', {', '.join(_cells(sheet, 'request'))})"
    if _OF_CLOUDFRONT in map(plain, sheet.cells):  # It encodes the percent signs again.
        request = f"replace({request}, '%25', '%')"
    value = f"regexp_extract({request}, {literal(f'[?&](?:{names})=([^&# ]*)')}, 1)"
    sheet.skip(f"{value} = ''", f"no `{parameter}` in the request; see --query-param", tally)
    sheet.skip(f"try_cast({status} AS INT) >= 400", "the request failed", tally)
    sheet.skip(f"regexp_matches({agent}, {literal(_CRAWLER)})", "a crawler's request", tally)
    # Servers write raw bytes as \xHH, which is percent-encoding by another name.
    decoded = f"""try(url_decode(replace(replace(replace({value}, '+', ' '), '\\x', '%'), '\\"', '"')))"""
    sheet.skip(f"{decoded} IS NULL", "the query is not UTF-8", tally)
    tally.read += before - len(sheet)

    cells = {"text": decoded, "user": _person(sheet, address)}
    forwarded = f"SELECT count(*) FROM {sheet.table} WHERE {_first(sheet, 'forwarded')} IS NOT NULL"
    whose = (
        "forwarded address"
        if sheet.workspace.row(forwarded)[0]
        else "address that connected, as none is forwarded"
    )
    if (note := f"In the access log, the person is the {whose}.") not in tally.notes:
        tally.notes.append(note)
    if _cells(sheet, "time"):
        cells["time"] = f"coalesce(epoch(try_strptime({time}, '%d/%b/%Y:%H:%M:%S %z'))::VARCHAR, {time})"
    named = {name.casefold() for name in source.named_columns}
    kept = [name for name in sheet.cells if name.casefold() in named] + scope_lookalikes(sheet.cells, ())
    return replace(
        sheet, cells=cells | {name: sheet.cells[name] for name in kept if name not in cells}, typed={}
    )


def _cells(sheet: Sheet, part: str) -> list[str]:
    by_name = {plain(name): cell for name, cell in sheet.cells.items()}
    if "request.uri" in sheet.cells:  # Then the whole request also holds the referrer.
        by_name.pop("request", None)
    if "date" in by_name and "time" in by_name:
        date, time = by_name.pop("date"), by_name["time"]
        by_name["time"] = f"if(length({time}) <= 12, {date} || ' ' || {time}, {time})"
    return [by_name[name] for name in _NAMES[part].split() if name in by_name]


def _first(sheet: Sheet, part: str) -> str:
    """SQL for the first of the part's columns that a row has."""
    filled = [f"nullif(nullif({cell}, ''), '-')" for cell in _cells(sheet, part)]
    return f"coalesce({', '.join(filled)}, NULL)" if filled else "NULL::VARCHAR"


def _is_mostly_parameters(sheet: Sheet, cell: str) -> bool:
    sample = f"SELECT {cell} AS cell FROM {sheet.table} WHERE {cell} NOT IN ('', '-') LIMIT 1000"
    return sheet.workspace.row(f"SELECT avg(contains(cell, '=')::INT) > 0.5 FROM ({sample})")[0] is not False


def _person(sheet: Sheet, address: str) -> str:
    """SQL for the client's address. Each distinct chain of proxies is followed once."""
    workspace, hops = sheet.workspace, f"concat_ws(',', {_first(sheet, 'forwarded')}, {address})"
    chains = workspace.stream(
        f"SELECT DISTINCT {hops} FROM {sheet.table} WHERE regexp_matches({hops}, '[,:]')"
    )
    clients = ((chain, _client(chain, workspace.settings.trusted_proxies)) for (chain,) in chains)
    workspace.spool("clients", {"chain": "VARCHAR", "address": "VARCHAR"}, clients)
    workspace.db.execute(f"""
        ALTER TABLE {sheet.table} ADD COLUMN client VARCHAR;
        UPDATE {sheet.table} SET client = clients.address FROM clients WHERE chain = {hops};
    """)
    return f"coalesce(client, {address})"


def _client(chain: str, proxies: Sequence[IPvAnyNetwork]) -> str | None:
    """Unless the proxies are known, any hop may be one, and the client is the first that is on the internet.

    On an intranet it is the first with no port, since one with a port is the server that answered.
    """
    hops = [hop.strip() for hop in chain.split(",")]
    if proxies:
        return str(address) if (address := client_behind(hops, proxies)) else None
    addresses = {hop: address for hop in hops if (address := parse_address(hop))}
    outside = (one for one in addresses.values() if not any(one in network for network in _INTERNAL))
    portless = (one for hop, one in addresses.items() if hop.count(":") != 1)
    return next(map(str, (*outside, *portless, *addresses.values())), None)
