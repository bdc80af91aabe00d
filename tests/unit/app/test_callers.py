import pytest

from app.callers import Callers, is_direct_and_private
from core.settings import load_settings


@pytest.mark.parametrize(
    ("peer", "forwarded", "address"),
    [
        ("203.0.113.9", "198.51.100.1", "203.0.113.9"),
        ("10.0.0.1", "198.51.100.1, 203.0.113.9", "203.0.113.9"),
        ("10.0.0.1", "198.51.100.1, 203.0.113.9:4711, 10.0.0.2", "203.0.113.9"),
        ("10.0.0.1", "", "10.0.0.1"),
        ("10.0.0.1", "198.51.100.1, nonsense", "unknown"),
        ("::ffff:10.0.0.1", "[2001:db8::7]:443", "2001:db8::/56"),
        ("2001:db8:0:ff::8", "", "2001:db8::/56"),
    ],
)
def test_only_our_own_proxies_may_say_who_called(monkeypatch, peer, forwarded, address):
    monkeypatch.setenv("FORETYPE_TRUSTED_PROXIES", "10.0.0.0/8, 192.0.2.1")
    assert Callers(load_settings()).address(peer, forwarded) == address


def test_a_public_address_is_no_insider():
    peers = ["10.1.2.3", "::1", "8.8.8.8", "::ffff:8.8.8.8", ""]
    assert [peer for peer in peers if is_direct_and_private(peer, ["Host"])] == peers[:2]
