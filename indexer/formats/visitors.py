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
_CDN = [ip_network(one) for one in _CLOUDFLARE.split()]
_NO_VISITORS = [*map(ip_network, _INTERNAL.split()), *_CDN]
_NEARLY_ALL = 0.8


class Visitors:
    """Finds the person of each request in one log."""

    def __init__(self, trusted: Sequence[IPvAnyNetwork], routes: Iterable[tuple[str, str]]) -> None:
        """`routes` are each peer and what it forwarded, by peer. The whole log shows what its addresses are."""
        self._trusted = trusted
        forwards: Counter[bool] = Counter()
        has_known_proxy = has_outsiders = False
        for peer, some in groupby(routes, itemgetter(0)):
            is_forwarding = any(_outside(self._hops(re.split("[,|]", forwarded))) for _, forwarded in some)
            if is_outside := bool(_outside(self._hops([peer]))):
                forwards[is_forwarding] += 1
            has_known_proxy |= is_forwarding and not is_outside
            has_outsiders |= is_forwarding or is_outside
        # Direct visitors seldom forward. If nearly all peers do, they are proxies, unless the site's own is known.
        is_proxied = forwards[True] > _NEARLY_ALL * forwards.total()
        self._are_peers_proxies = is_proxied and not (trusted or has_known_proxy)
        self._is_intranet = bool(trusted) and not has_outsiders

    def person(self, peer: str, forwarded: str) -> str | None:
        """None if it is unclear. `forwarded` has each header's addresses between commas."""
        own = [] if self._are_peers_proxies else [peer]
        people: set[Address] = set()
        for header in forwarded.split(BETWEEN_HEADERS):
            hops = self._hops([*header.split(","), *own])
            candidates = (
                [one for one in hops if not _is_in(one, _CDN)] if self._is_intranet else _outside(hops)
            )
            # Behind proxies that are all listed, whatever comes before the last address is the visitor's own doing.
            people.update(candidates[-1:] if self._trusted and not self._is_intranet else candidates)
        return str(people.pop()) if len(people) == 1 else None

    def _hops(self, given: list[str]) -> list[Address]:
        """Those that are no trusted proxies."""
        addresses = (parse_address(_AROUND_A_HOP.sub("", hop)) for hop in given)
        return [one for one in addresses if one and not _is_in(one, self._trusted)]


def _outside(addresses: list[Address]) -> list[Address]:
    return [one for one in addresses if not _is_in(one, _NO_VISITORS)]


def _is_in(address: Address, networks: Sequence[IPvAnyNetwork]) -> bool:
    return any(address in network for network in networks)
