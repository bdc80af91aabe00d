"""Network addresses as people."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from pydantic import IPvAnyNetwork

SUBSCRIBER_BITS = 56  # Providers give one home or office a whole /56 of IPv6 addresses.


def parse_address(text: str) -> IPv4Address | IPv6Address | None:
    """It may have a port after it, as some proxies write it."""
    if text.startswith("["):
        text = text[1:].partition("]")[0]
    elif text.count(":") == 1:
        text = text.partition(":")[0]
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def person_at(address: IPv4Address | IPv6Address) -> str:
    """The same text for all the addresses of one subscriber."""
    if isinstance(address, IPv4Address):
        return str(address)
    return str(ip_network((int(address), SUBSCRIBER_BITS), strict=False))


def people_named(user: str) -> list[str]:
    """Every name under which a user's events may be stored. `user` is a name, an address or a network."""
    address = parse_address(user.partition("/")[0])
    if not address:
        return [user]
    names = [user, person_at(address)]
    if isinstance(address, IPv6Address):
        # Stored events of format 1 may name any /64 within the subscriber's network.
        names += map(str, ip_network(person_at(address)).subnets(new_prefix=64))
    return names


def client_behind(hops: Sequence[str], proxies: Sequence[IPvAnyNetwork]) -> IPv4Address | IPv6Address | None:
    """The last hop that is not one of our proxies. Whatever comes before it, the client may have made up."""
    address = None
    for hop in reversed(hops):
        address = parse_address(hop)
        if not (address and any(address in network for network in proxies)):
            break
    return address
