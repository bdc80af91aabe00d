"""Which address in a line of an access log is the person's.

A visitor can forge any forwarded address, and a proxy has many of its own. Either would let one person's
search pass the threshold. So a request counts only if it names one person beyond doubt.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_network
from itertools import groupby
from operator import itemgetter

from pydantic import IPvAnyNetwork

from core.addresses import parse_address

UNCLEAR = (
    "it is unclear which address is the person's. List all your proxies and your CDN in trusted_proxies, "
    "or 127.0.0.1 on an intranet that has none"
)
BETWEEN_HEADERS = "|"

_NEARLY_ALL = 0.8

Address = IPv4Address | IPv6Address

_INTERNAL = (
    "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 fc00::/7 fe80::/10 ::1"
)
_CLOUDFLARE = """
    103.21.244.0/22 103.22.200.0/22 103.31.4.0/22 104.16.0.0/13 104.24.0.0/14 108.162.192.0/18 131.0.72.0/22
    141.101.64.0/18 162.158.0.0/15 172.64.0.0/13 173.245.48.0/20 188.114.96.0/20 190.93.240.0/20 197.234.240.0/22
    198.41.128.0/17 2400:cb00::/32 2405:8100::/32 2405:b500::/32 2606:4700::/32 2803:f800::/32 2a06:98c0::/29
    2c0f:f248::/32
"""
_AROUND_A_HOP = re.compile(
    r'[ +]|\[?"]?|%20'
)  # IIS writes a space as `+`, and Caddy a header as a JSON list.
_NO_VISITORS = [ip_network(one) for one in (*_INTERNAL.split(), *_CLOUDFLARE.split())]


class Visitors:
    """Finds the person of each request in one log."""

    def __init__(self, trusted: Sequence[IPvAnyNetwork]) -> None:
        self._trusted = trusted
        self._is_behind_a_proxy = False

    def learn(self, routes: Iterable[tuple[str, str]]) -> None:
        """`routes` are each peer and what it forwarded, by peer. If nearly all peers forward, they are proxies."""
        forwards = Counter(
            any(self._candidates(re.split("[,|]", forwarded)) for _, forwarded in some)
            for peer, some in groupby(routes, itemgetter(0))
            if self._candidates([peer])
        )
        self._is_behind_a_proxy = not self._trusted and forwards[True] > _NEARLY_ALL * forwards.total()

    def person(self, peer: str, forwarded: str) -> str | None:
        """None if it is unclear. `forwarded` has each header's addresses between commas."""
        own = [] if self._is_behind_a_proxy else [peer]
        people: set[Address] = set()
        for header in forwarded.split(BETWEEN_HEADERS):
            candidates = self._candidates([*header.split(","), *own])
            # The last that is no trusted proxy is the person, unless it may be a proxy that is not listed.
            is_sure = self._trusted and candidates and not _is_in(candidates[-1], _NO_VISITORS)
            people.update(candidates[-1:] if is_sure else candidates)
        return str(people.pop()) if len(people) == 1 else None

    def _candidates(self, hops: list[str]) -> list[Address]:
        addresses = (parse_address(_AROUND_A_HOP.sub("", hop)) for hop in hops)
        return [one for one in addresses if one and not _is_in(one, self._trusted or _NO_VISITORS)]


def _is_in(address: Address, networks: Sequence[IPvAnyNetwork]) -> bool:
    return any(address in network for network in networks)
