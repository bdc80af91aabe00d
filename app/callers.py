"""Who is asking."""

import hmac
import logging
import re
import time
from collections.abc import Iterable

from app.http import Problem
from app.provider import ProviderKeys
from core.addresses import client_behind, parse_address, person_at
from core.cache import Cache
from core.settings import Settings
from core.tokens import (
    Caller,
    OtherCollectionError,
    TokenError,
    UnknownKeyError,
    is_from_a_provider,
    verify,
    verify_by_provider,
)

# Headers that proxies add, such as X-Forwarded-For, X-Real-IP, CF-Connecting-IP and X-Envoy-External-Address.
_ADDED_BY_A_PROXY = re.compile(r"forwarded|^via$|-ip$|-address$", re.IGNORECASE)

log = logging.getLogger("foretype")


class Callers:
    """Checks tokens, and finds the address behind the trusted proxies."""

    def __init__(self, settings: Settings) -> None:
        previous = [settings.previous_secret.get_secret_value()] if settings.previous_secret else []
        self._secrets = [settings.secret_or_local("secret"), *previous]
        self._admin_token = settings.secret_or_local("admin_token").encode()
        self._proxies, self._warned = settings.trusted_proxies, False
        self._provider = settings.oidc
        self.provider_keys = ProviderKeys(settings, settings.oidc) if settings.oidc else None
        # One token comes with every keystroke, and checking it takes longer than answering.
        self._verified: Cache[Caller] = Cache()
        self._for_others: Cache[bool] = Cache()

    def identify(
        self, collection: str, authorization: bytes, *, may_be_for_others: bool = False
    ) -> Caller | None:
        """None if there is no token. Other schemes, such as a proxy's own Basic, are not ours to judge."""
        scheme, _, token = authorization.partition(b" ")
        if scheme.lower() != b"bearer":
            return None
        revision = self.provider_keys.revision if self.provider_keys else 0
        key = b"%d %s %s" % (revision, collection.encode(), token)
        if may_be_for_others and self._for_others.get(key):
            return None
        caller = self._verified.get(key)
        if caller is None or caller.expires <= time.time():
            try:
                caller = self._verify(collection, token.strip())
            except TokenError as error:
                if may_be_for_others and isinstance(error, OtherCollectionError):
                    self._for_others.put(key, True, 0)
                    return None
                raise Problem(401, str(error)) from None
            self._verified.put(key, caller, 80 * len(caller.scopes))
        return caller

    def _verify(self, collection: str, token: bytes) -> Caller:
        if not (self._provider and self.provider_keys and is_from_a_provider(token)):
            return verify(self._secrets, collection, token)
        try:
            return verify_by_provider(self._provider, self.provider_keys.keys, collection, token)
        except UnknownKeyError:
            self.provider_keys.fetch_soon()
            raise

    def is_admin(self, authorization: bytes) -> bool:
        scheme, _, token = authorization.partition(b" ")
        return scheme.lower() == b"bearer" and hmac.compare_digest(token.strip(), self._admin_token)

    def is_trusted_proxy(self, peer: str) -> bool:
        address = parse_address(peer or "127.0.0.1")
        return bool(address and any(address in network for network in self._proxies))

    def address(self, peer: str, forwarded_for: str) -> str:
        hops = [hop.strip() for hop in forwarded_for.split(",") if hop.strip()]
        if hops and not (self._proxies or self._warned):
            self._warned = True
            log.warning("X-Forwarded-For is ignored. Behind a proxy, set FORETYPE_TRUSTED_PROXIES.")
        address = client_behind([*hops, peer or "127.0.0.1"], self._proxies)  # A Unix socket has no peer.
        return person_at(address) if address else "unknown"


def is_direct_and_private(peer: str, header_names: Iterable[str]) -> bool:
    """Whether a request comes from a private address, and not through a proxy there."""
    address = parse_address(peer)  # A Unix socket has none, and is there for a proxy.
    return bool(address and not address.is_global) and not any(map(_ADDED_BY_A_PROXY.search, header_names))
