"""The signing keys of the company's OpenID Connect provider. A thread fetches them, so that no keystroke waits."""

import hashlib
import json
import logging
import threading
import time
from contextlib import suppress
from typing import Any, NoReturn

import jwt

from core.settings import Provider, Settings
from core.tokens import PROVIDER_ALGORITHMS

REFRESH_SECONDS = 300.0
LEAST_PAUSE_SECONDS = 5.0  # however many unknown keys tokens name
FETCH_SECONDS = 10

log = logging.getLogger("foretype")


class ProviderKeys:
    """The last keys that were fetched. A copy in the home serves a node that starts while the provider is away."""

    def __init__(self, settings: Settings, provider: Provider) -> None:
        self._client = jwt.PyJWKClient(provider.jwks_url, cache_jwk_set=False, timeout=FETCH_SECONDS)
        self._copy = settings.folder("provider") / hashlib.sha256(provider.jwks_url.encode()).hexdigest()
        self._wanted = threading.Event()
        self.keys: list[jwt.PyJWK] = []
        self.revision = 0  # It rises when the keys change, and so ends what was verified with earlier ones.
        self._key_set: object = None
        with suppress(OSError, ValueError, LookupError, TypeError):
            self._take(json.loads(self._copy.read_text()))

    def fetch_soon(self) -> None:
        self._wanted.set()

    def follow(self) -> NoReturn:
        while True:
            try:
                self._take(fetched := self._client.fetch_data())
                self._copy.write_text(json.dumps(fetched))
            except Exception as error:  # Whatever it sent, the thread must go on.
                log.warning("Could not fetch the provider's keys, so the last ones stay: %s", error)
                self._wanted.set()
            time.sleep(LEAST_PAUSE_SECONDS)
            self._wanted.wait(REFRESH_SECONDS)
            self._wanted.clear()

    def _take(self, key_set: dict[str, Any]) -> None:
        if key_set != self._key_set:
            self.keys, self._key_set = _usable(key_set["keys"]), key_set
            self.revision += 1


def _usable(published: list[dict[str, Any]]) -> list[jwt.PyJWK]:
    try:
        keys = jwt.PyJWKSet(published).keys
    except jwt.PyJWKSetError:  # The provider has withdrawn them all.
        return []
    return [
        key
        for key in keys
        if key.algorithm_name in PROVIDER_ALGORITHMS and key.public_key_use in ("sig", None)
    ]
