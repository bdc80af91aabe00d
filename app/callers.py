"""Who is asking."""

import time

from app.cache import Cache
from app.replies import Problem
from core.settings import Settings
from core.tokens import Caller, TokenError, verify

_CACHE_BYTES = 8 << 20


class Callers:
    def __init__(self, settings: Settings) -> None:
        previous = [settings.previous_secret.get_secret_value()] if settings.previous_secret else []
        self._secrets = [settings.secret_or_local("secret"), *previous]
        # One token comes with every keystroke, and checking it takes longer than answering.
        self._verified: Cache[Caller] = Cache(_CACHE_BYTES)

    def identify(self, collection: str, authorization: bytes) -> Caller | None:
        """None if there is no token. Other schemes, such as a proxy's own Basic, are not ours to judge."""
        scheme, _, token = authorization.partition(b" ")
        if scheme.lower() != b"bearer":
            return None
        key = b"%s %s" % (collection.encode(), token)
        caller = self._verified.get(key)
        if caller is None or caller.expires <= time.time():
            try:
                caller = verify(self._secrets, collection, token.strip())
            except TokenError as error:
                raise Problem(401, str(error)) from None
            self._verified.put(key, caller, 80 * len(caller.scopes))
        return caller
