"""Tokens: the only source of a caller's identity and scopes. They are JWTs, signed with HS256."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import jwt

from core.errors import ForetypeError
from core.index.names import MAX_SCOPE_BYTES, is_scope, scope_tag

ALGORITHM = "HS256"
MAX_SCOPES = 500
MAX_USER_CHARS = 256
MAX_LIFETIME = 24 * 3600
MAX_HEADER_BYTES = 300_000  # MAX_SCOPES of the longest kind, escaped as JSON and in base64
_CLOCK_SKEW = 300


class TokenError(ForetypeError):
    pass


class Caller(NamedTuple):
    user: str
    scopes: tuple[str, ...]  # their tags
    expires: float


def mint(secret: str, collection: str, user: str, scopes: Sequence[str], lifetime: float) -> str:
    expires = int(time.time() + lifetime)
    _caller(user, list(scopes), expires)
    return jwt.encode(
        {"sub": user, "aud": collection, "scopes": list(scopes), "exp": expires}, secret, ALGORITHM
    )


def verify(secrets: Sequence[str], collection: str, token: bytes) -> Caller:
    for secret in secrets:
        try:
            claims = jwt.decode(
                token,
                secret,
                [ALGORITHM],
                {"require": ["exp", "sub", "aud"], "strict_aud": True, "verify_iat": False},
                audience=collection,
            )
        except jwt.InvalidSignatureError:
            continue
        except jwt.ExpiredSignatureError:
            raise TokenError("The token has expired.") from None
        except jwt.InvalidAudienceError:
            raise TokenError(
                f"The token is for another collection. Mint one with `foretype token -c {collection} --user NAME`."
            ) from None
        except jwt.PyJWTError:
            raise TokenError(
                f"The token must be a JWT, signed with {ALGORITHM}, with sub, aud and exp."
            ) from None
        return _caller(claims["sub"], claims.get("scopes", []), float(claims["exp"]))
    raise TokenError(
        "The token's signature is wrong. Its minter and this node need the same FORETYPE_SECRET."
    )


def _caller(user: str, scopes: object, expires: float) -> Caller:
    if not 0 < len(user) <= MAX_USER_CHARS:
        raise TokenError(f"A token's user has 1 to {MAX_USER_CHARS} characters.")
    if expires > time.time() + MAX_LIFETIME + _CLOCK_SKEW:
        raise TokenError("A token may last at most 24 hours.")
    if not isinstance(scopes, list) or len(scopes) > MAX_SCOPES:
        raise TokenError(f"A token's scopes are a list of at most {MAX_SCOPES}.")
    if not all(isinstance(scope, str) and is_scope(scope) for scope in scopes):
        raise TokenError(f"A scope is a text of 1 to {MAX_SCOPE_BYTES} bytes, with no space at either end.")
    return Caller(user, tuple(sorted(set(map(scope_tag, scopes)))), expires)
