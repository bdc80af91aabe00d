"""The searches among a web server's requests, whatever the form of its log. The address is the person."""

import re
from dataclasses import replace
from urllib.parse import quote

from core.rows.columns import could_hold_text, plain, scope_lookalikes
from core.sources import Source
from indexer.formats.sheet import Sheet
from indexer.formats.visitors import BETWEEN_HEADERS, UNCLEAR, Visitors
from indexer.tally import Tally
from indexer.workspace import literal

# What servers, proxies and CDNs call each part of a request, in lower case and with no punctuation.
_NAMES = {
    "request": "request requesturi requesturl requestline requestpath uri url path csuriquery args query "
    "querystring clientrequesturi httprequestrequesturl",
    "address": "remoteaddr remoteip remoteaddress cip clientip clienthost clientaddr ip "
    "requestclientip requestremoteip httprequestremoteip",
    "forwarded": "httpcfconnectingip cfconnectingip httpxforwardedfor xforwardedfor csxforwardedfor forwardedfor "
    "xff httpxrealip xrealip httptrueclientip trueclientip originalip requestxforwardedfor requestcfconnectingip "
    "requestheadersxforwardedfor requestheaderscfconnectingip requestheadersxrealip",
    "time": "timeiso8601 timestamp timelocal datetime ts startutc edgestarttimestamp msec time date",
    "status": "status statuscode scstatus responsestatus downstreamstatus edgeresponsestatus httprequeststatus",
    "agent": "httpuseragent useragent csuseragent agent requestuseragent clientrequestuseragent "
    "requestheadersuseragent httprequestuseragent",
}
# The same, where Caddy and Google's load balancer nest them.
NESTED_PATHS = (
    *("request.uri", "request.client_ip", "request.remote_ip", "request.headers.User-Agent"),
    *("request.headers.X-Forwarded-For", "request.headers.Cf-Connecting-Ip", "request.headers.X-Real-Ip"),
    *("httpRequest.requestUrl", "httpRequest.remoteIp", "httpRequest.status", "httpRequest.userAgent"),
)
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
    cells = {"text": decoded}
    if "user" not in source.columns:
        cells["user"] = _person(sheet, address, agent, tally)
    tally.read += before - len(sheet)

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


def _person(sheet: Sheet, address: str, agent: str, tally: Tally) -> str:
    """SQL for the visitor's address. Requests without a clear one are skipped. Each distinct route is judged once."""
    workspace = sheet.workspace
    headers = (f"nullif(nullif({cell}, ''), '-')" for cell in _cells(sheet, "forwarded"))
    # A balancer behind CloudFront logs the edge as its peer, and only the user agent shows that.
    workspace.db.execute(f"""
        ALTER TABLE {sheet.table} ADD COLUMN peer VARCHAR;
        ALTER TABLE {sheet.table} ADD COLUMN forwarded VARCHAR;
        ALTER TABLE {sheet.table} ADD COLUMN visitor VARCHAR;
        UPDATE {sheet.table} SET peer = coalesce({address}, ''),
            forwarded = concat_ws('{BETWEEN_HEADERS}', NULL, {", ".join([*headers, "NULL"])});
        UPDATE {sheet.table} SET peer = '' WHERE forwarded = '' AND {agent} = 'Amazon CloudFront';
    """)
    routes = f"SELECT DISTINCT peer, forwarded FROM {sheet.table} ORDER BY peer"
    visitors = Visitors(workspace.settings.trusted_proxies, workspace.stream(routes))
    people = ((*route, visitors.person(*route)) for route in workspace.stream(routes))
    workspace.spool("routes", dict.fromkeys(("peer", "forwarded", "visitor"), "VARCHAR"), people)
    workspace.db.execute(f"""
        UPDATE {sheet.table} AS sheet SET visitor = routes.visitor FROM routes
        WHERE (sheet.peer, sheet.forwarded) = (routes.peer, routes.forwarded)
    """)
    sheet.skip("visitor IS NULL", UNCLEAR, tally)
    return "visitor"
