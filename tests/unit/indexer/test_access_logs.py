import json
from ipaddress import ip_network

import pytest

from core.errors import ForetypeError
from indexer.formats.visitors import UNCLEAR

TIME, ISO = "14/Mar/2024:16:09:00 +0100", "2024-03-14T15:09:00.000000Z"
PEOPLE = ["192.0.2.1", "192.0.2.2", "2001:db8::1"]


def combined(address, query, status=200, agent="Mozilla/5.0", referrer="http://a/?q=referrer"):
    return f'{address} - - [{TIME}] "GET /s?{query} HTTP/1.1" {status} 5 "{referrer}" "{agent}"'


def balancer(address, query, status=200, agent="Mozilla/5.0"):
    request = f'"GET https://shop.example:443/s?{query} HTTP/1.1" "{agent}" cipher TLSv1.2'
    return f"{ISO} app/shop/0 {address}:40000 198.51.100.1:80 0.001 0.020 0.000 {status} {status} 20 90 {request}"


def w3c(address, query, status=200, agent="Mozilla/5.0"):
    return f"2024-03-14 15:09:00 GET /s {query} {address} {agent} {status}"


def as_json(*names):
    def line(address, query, status=200, agent="Mozilla/5.0"):
        request = query if names[2] in ("args", "query") else f"GET /s?{query} HTTP/1.1"
        return json.dumps(dict(zip(names, (TIME, address, request, status, agent), strict=True)))

    return line


def caddy(address, query, status=200, agent="Mozilla/5.0"):
    headers = {"Referer": ["http://a/?q=referrer"], "User-Agent": [agent]}
    request = {"remote_ip": address, "headers": headers, "uri": f"/s?{query}"}
    return json.dumps({"ts": 1710428940.5, "msg": "handled request", "request": request, "status": status})


FIELDS = "#Version: 1.0\n#Fields: date time cs-method cs-uri-stem cs-uri-query c-ip cs(User-Agent) sc-status"
LAYOUTS = {
    "combined": ("", combined),
    "a host first": ("", lambda *parts, **more: f"shop.example {combined(*parts, **more)}"),
    "a host and port first": ("", lambda *parts, **more: f"shop.example:443 {combined(*parts, **more)}"),
    "forwarded last": ("", lambda who, *parts, **more: f'{combined("10.0.0.1", *parts, **more)} "{who}"'),
    "a chain last": ("", lambda who, *parts, **more: f'{combined("10.0.0.1", *parts, **more)} "{who}, 10.0.0.2"'),
    "labelled": ("", lambda who, *parts, **more: f'{combined("10.0.0.1", *parts, **more)} rt=0.1 xff="{who}"'),
    "a chain first": ("", lambda who, *parts, **more: combined(f"{who}, 10.0.0.2", *parts, **more)),
    "after a time": ("", lambda who, *parts, **more: f'{combined("10.0.0.1", *parts, **more)} 0.1 "{who}"'),
    "before the proxy": ("", lambda who, *parts, **more: f'{who} {combined("10.0.0.1", *parts, **more)}'),
    "a bare upstream": ("", lambda *parts, **more: f"{combined(*parts, **more)} 10.0.0.5 0.01"),
    "Caddy": ("", caddy),
    "not forwarded": ("", lambda *parts, **more: f'{combined(*parts, **more)} "-"'),
    "an upstream last": ("", lambda *parts, **more: f'{combined(*parts, **more)} "10.0.0.5:8080"'),
    "classic balancer": ("", balancer),
    "application balancer": ("", lambda *parts, **more: f"https {balancer(*parts, **more)}"),
    "IIS": (FIELDS, w3c),
    "tabs": (FIELDS, lambda *parts, **more: w3c(*parts, **more).replace(" ", "\t")),
    "nginx's JSON": ("", as_json("time_local", "remote_addr", "request", "status", "http_user_agent")),
    "other JSON": ("", as_json("@timestamp", "clientIp", "args", "statusCode", "userAgent")),
    "JSON with a query": ("", as_json("time", "ip", "query", "status", "user_agent")),
}  # fmt: skip


@pytest.mark.parametrize(("head", "line"), LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_gives_the_same_searches(weigh, head, line):
    lines = head.splitlines()
    for n, who in enumerate(PEOPLE):
        lines += [line(who, "faq=1&q=caf%C3%A9+au%20lait&p=2"), line(who, "v=2"), line(who, "q=%ff")]
        lines += [line(who, "q=lost", 404), line(who, "q=crawled", agent="Googlebot/2.1")]
        lines += [line(f"2001:db8:1:2::{n}", "q=planted")]
    assert weigh("\n".join(lines), "access.log.1") == {"café au lait": 3}
    assert (weigh.tally.read, weigh.tally.bad) == (len(lines), {})


def test_another_parameter_and_the_common_format(weigh):
    lines = (f'{who} - ann lee [{TIME}] "GET /s?k=tea&q=no HTTP/1.1" 200 5' for who in PEOPLE)
    assert weigh("\n".join(lines), "access.log", {"query_param": "k"}) == {"tea": 3}


def test_the_common_format_with_a_forwarded_address_and_its_port(weigh):
    lines = (f'10.0.0.1 - - [{TIME}] "GET /s?q=tea HTTP/1.1" 200 5 "192.0.2.{n}:51123"' for n in range(3))
    assert weigh("\n".join(lines), "access.log") == {"tea": 3}


def test_only_the_user_agent_shows_a_crawler(weigh):
    lines = (combined(who, "q=spider+plant", referrer="http://a/?q=spider+robot/") for who in PEOPLE)
    assert weigh("\n".join(lines), "access.log") == {"spider plant": 3}


def edge(n):
    return f"198.51.100.{n}"


def caddy_behind(peer, query, who):
    line = json.loads(caddy(peer, query))
    line["request"]["headers"]["X-Forwarded-For"] = [who]
    return json.dumps(line)


ME = "203.0.113.9"
# Each is the nth request of one person, and a request of another who comes the same way.
ROUTES = {
    "edges": lambda n, who, query: f'{combined(edge(n), query)} "{who}"',
    "edges and a balancer": lambda n, who, query: f'{combined("10.0.0.1", query)} "{who}, {edge(n)}"',
    "upstream pods": lambda n, who, query: f"{combined(who, query)} 0.1 [web] [] 100.64.1.{n}:8080 5 200",
    "a balancer and pods": lambda n, who, query: f'{combined("10.0.0.1", query)} "{who}" 100.64.1.{n}:8080',
    "a forged header": lambda n, who, query: combined(who, query) + (f' "192.0.2.{n + 50}"' if who == ME else ' "-"'),
    "past the balancer": lambda n, who, query: (
        f'{combined(ME, query)} "192.0.2.{n + 50}"' if who == ME else f'{combined("10.0.0.1", query)} "{who}"'
    ),
    "pods and Cloudflare": lambda n, who, query: (
        combined(f"{('100.64', '172.68')[n % 2]}.0.{n}" if who == ME else who, query)
    ),
    "a forged first hop": lambda n, who, query: f'{combined("10.0.0.1", query)} "192.0.2.{n + 50}, {who}"',
    "Caddy": lambda n, who, query: caddy_behind(edge(n), query, who),
    "IIS": lambda n, who, query: f"#Fields: c-ip cs-uri-query X-Forwarded-For\n10.0.0.9 {query} {who},+{edge(n)}",
}  # fmt: skip


@pytest.mark.parametrize("is_trusting", [False, True])
@pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)
def test_one_person_is_never_several(weigh, workspace, monkeypatch, route, is_trusting):
    proxies = [ip_network("10.0.0.0/8"), ip_network("198.51.100.0/24")]
    monkeypatch.setattr(workspace.settings, "trusted_proxies", proxies * is_trusting)
    lines = [route(n, ME, "q=mine") for n in range(6)] + [route(1, who, "q=tea") for who in PEOPLE]
    found = weigh("\n".join(lines), "access.log")
    assert found == {"tea": 3} or not (is_trusting or found)
    assert found or weigh.tally.skipped[UNCLEAR] == len(lines)


@pytest.mark.parametrize(
    "line",
    [
        lambda n: combined(f"100.64.0.{n}", "q=mine"),
        lambda n: combined(f"172.64.0.{n}", "q=mine"),
        lambda n: balancer(edge(n), "q=mine", agent="Amazon CloudFront"),
        lambda n: (
            as_json("t", "ip", "request", "status", "agent")("10.0.0.1", "q=mine")[:-1]
            + f', "xff": "{ME}", "cf_connecting_ip": "{edge(n)}"}}'
        ),
    ],
    ids=["pods", "Cloudflare", "CloudFront", "headers that disagree"],
)
def test_a_proxy_alone_is_no_person(weigh, line):
    assert weigh("\n".join(map(line, range(6))), "access.log") == {}
    assert weigh.tally.skipped == {UNCLEAR: 6}


def test_on_an_intranet_each_address_counts_once_the_proxies_are_named(weigh, workspace, monkeypatch):
    monkeypatch.setattr(workspace.settings, "trusted_proxies", [ip_network("127.0.0.1")])
    assert weigh("\n".join(combined(f"10.1.1.{n}", "q=tea") for n in range(3)), "access.log") == {"tea": 3}


def test_with_trusted_proxies_a_made_up_address_does_not_count(weigh, workspace, monkeypatch):
    monkeypatch.setattr(workspace.settings, "trusted_proxies", [ip_network("10.0.0.0/8")])
    lines = [f'{combined("10.0.0.1", "q=planted")} "{who}, 203.0.113.1"' for who in PEOPLE]
    lines += [f'{combined("203.0.113.1", "q=direct")} "{who}"' for who in PEOPLE]
    lines += [f'{combined("10.0.0.1", "q=tea")} "{who}"' for who in PEOPLE]
    assert weigh("\n".join(lines), "access.log") == {"tea": 3}


def test_cloudfront_encodes_twice(weigh):
    head = "#Version: 1.0\n#Fields: date time x-edge-location c-ip cs-uri-query x-forwarded-for\n"
    lines = (f"2024-03-14\t15:09:00\tLHR5\t10.0.0.1\tq=caf%25C3%25A9%2520noir\t{who}\n" for who in PEOPLE)
    assert weigh(head + "".join(lines), "E2.2024-03-14") == {"café noir": 3}


def test_fields_may_change_within_a_file(weigh):
    later = "#Fields: c-ip date time cs-uri-query\n192.0.2.7 2024-03-14 15:09:00 q=tea"
    assert weigh("\n".join([FIELDS, *(w3c(who, "q=tea") for who in PEOPLE), later]), "u_ex.log") == {"tea": 4}


def test_a_damaged_line_is_named(weigh):
    with pytest.raises(ForetypeError, match=r"u_ex\.log, line 4: not a line of an access log"):
        weigh("\n".join([FIELDS, w3c(PEOPLE[0], "q=tea"), "2024-03-14 15:"]), "u_ex.log")


def test_a_log_of_searches_with_a_url_is_no_access_log(weigh):
    rows = [{"query": "tea", "ip": who, "url": "/s?q=other"} for who in PEOPLE]
    assert weigh(rows) == {"tea": 3}
