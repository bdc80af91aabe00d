"""Tokens: the only source of a caller's identity and scopes. They are JWTs: our own, or a provider's."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import jwt
from jwt.exceptions import InvalidSubjectError
from jwt.types import Options

from core.errors import ForetypeError
from core.index.names import MAX_SCOPE_BYTES, is_scope, scope_tag
from core.settings import Provider

ALGORITHM = "HS256"
PROVIDER_ALGORITHMS = ("RS256", "ES256")
MAX_SCOPES = 500
MAX_USER_CHARS = 256
MAX_LIFETIME = 24 * 3600
MAX_HEADER_BYTES = 300_000  # MAX_SCOPES of the longest kind, escaped as JSON and in base64
_CLOCK_SKEW = 300
_EXPIRED = "The token has expired: see its `exp`."
_ACCESS_TYPES = ("jwt", "at+jwt", "jose")
_EARLY_SECONDS = 60  # how far ahead `nbf` may be


class TokenError(ForetypeError):
    """A token that is refused."""


class UnknownKeyError(TokenError):
    """The provider may have a newer key than this node knows."""


class OtherCollectionError(TokenError):
    """A sound token, which does not open the collection."""


class Caller(NamedTuple):
    """Who a token names."""

    user: str
    scopes: tuple[str, ...]  # their tags
    expires: float


def mint(secret: str, collection: str | list[str], user: str, scopes: Sequence[str], lifetime: float) -> str:
    expires = int(time.time() + lifetime)
    _caller(user, list(scopes), expires)
    return jwt.encode(
        {"sub": user, "aud": collection, "scopes": list(scopes), "exp": expires}, secret, ALGORITHM
    )


def is_from_a_provider(token: bytes) -> bool:
    return _header(token).get("alg") in PROVIDER_ALGORITHMS


def verify(secrets: Sequence[str], collection: str, token: bytes) -> Caller:
    for secret in secrets:
        with suppress(jwt.InvalidSignatureError):
            claims = _claims(token, secret, ALGORITHM, collection, None)
            return _caller(claims["sub"], claims.get("scopes") or [], claims["exp"])
    raise TokenError(
        "The token's signature is wrong. Its minter and this node need the same FORETYPE_SECRET."
    )


def verify_by_provider(
    provider: Provider, keys: Sequence[jwt.PyJWK], collection: str, token: bytes
) -> Caller:
    if collection not in provider.collections:
        raise OtherCollectionError(
            f"The provider's tokens do not open {collection}. See `collections` under [oidc]."
        )
    header = _header(token)
    for key in keys:
        if header.get("kid") in (key.key_id, None) and header["alg"] == key.algorithm_name:
            with suppress(jwt.InvalidSignatureError):
                claims = _claims(token, key.key, key.algorithm_name, provider.audience, provider.issuer)
                _require_for_access(header, claims)
                return _caller(claims["sub"], _scopes_in(claims, provider.scopes_claim), claims["exp"])
    raise UnknownKeyError(
        "No key that this node has from the provider signed the token. If its `kid` is new, try again."
    )


def _header(token: bytes) -> dict[str, Any]:
    try:
        return jwt.get_unverified_header(token)
    except (jwt.PyJWTError, RecursionError):
        raise TokenError("The token is no JWT.") from None


def _claims(token: bytes, key: Any, algorithm: str, audience: str, issuer: str | None) -> dict[str, Any]:
    """It lets a wrong signature through as the library's own error, so that the caller can try another key."""
    options: Options = {"require": ["exp", "sub"], "verify_iat": False, "verify_aud": False}
    try:
        claims = jwt.decode(token, key, [algorithm], options, issuer=issuer, leeway=_EARLY_SECONDS)
        claims["exp"] = float(claims["exp"])
    except jwt.InvalidSignatureError:
        raise
    except jwt.MissingRequiredClaimError as error:
        raise TokenError(f"The token lacks the claim `{error.claim}`.") from None
    except (jwt.PyJWTError, OverflowError, TypeError) as error:
        faults: dict[type, str] = {
            jwt.ExpiredSignatureError: _EXPIRED,
            jwt.ImmatureSignatureError: "The token is not valid yet: its `nbf` is ahead of this node's clock.",
            jwt.InvalidIssuerError: f"The token's `iss` is not {issuer}.",
            jwt.InvalidAlgorithmError: f"The token's `alg` must be {ALGORITHM}, or a provider's RS256 or ES256.",
            InvalidSubjectError: "The token's `sub` must be a string.",
        }
        raise TokenError(faults.get(type(error), f"The token is malformed: {error}")) from None
    if claims["exp"] <= time.time():  # The leeway is only for `nbf`.
        raise TokenError(_EXPIRED)
    # Cognito's access tokens have no `aud`, and name their application as `client_id`.
    if not (named := claims.get("aud") or (issuer and claims.get("client_id"))):
        raise TokenError("The token lacks the claim `aud`.")
    if audience not in (named if isinstance(named, list) else [named]):
        refusal = TokenError if issuer else OtherCollectionError
        raise refusal(f"The token's `aud` does not name {audience}, so it is for another collection.")
    return claims


def _require_for_access(header: dict[str, Any], claims: dict[str, Any]) -> None:
    """A provider signs other things with the same key, such as the notice that a user has logged out."""
    kind = str(header.get("typ", "jwt")).lower().removeprefix("application/")
    if kind not in _ACCESS_TYPES or "events" in claims:
        raise TokenError("The token is no access token or ID token: see its `typ` and `events`.")


def _scopes_in(claims: dict[str, Any], name: str) -> object:
    """`a.b` reaches into an object. Some providers write a list of one as a plain text."""
    value: Any = claims
    for step in [name] if name in claims else name.split("."):
        value = value.get(step) if isinstance(value, dict) else None
    elsewhere = claims.get("_claim_names")
    is_elsewhere = isinstance(elsewhere, dict) and name in elsewhere
    if value is None and (is_elsewhere or (name == "groups" and claims.get("hasgroups"))):
        raise TokenError(
            f"The provider left `{name}` out of the token, as Entra does for a user with very many groups. "
            "Have it send only the groups that are assigned to the application."
        )
    groups = [value] if isinstance(value, str) else value or []
    if not isinstance(groups, list):
        return groups
    # No row can have such a scope, so leaving the group out loses nothing.
    return [group for group in groups if not isinstance(group, str) or is_scope(group)]


def _caller(user: str, scopes: object, expires: float) -> Caller:
    if not 0 < len(user) <= MAX_USER_CHARS:
        raise TokenError(f"A token's user, `sub`, has 1 to {MAX_USER_CHARS} characters.")
    if expires > time.time() + MAX_LIFETIME + _CLOCK_SKEW:
        raise TokenError("A token may last at most 24 hours: its `exp` is too far ahead.")
    if not isinstance(scopes, list) or len(scopes) > MAX_SCOPES:
        raise TokenError(f"A token's `scopes` are a list of at most {MAX_SCOPES}.")
    if not all(isinstance(scope, str) and is_scope(scope) for scope in scopes):
        raise TokenError(f"A scope is a text of 1 to {MAX_SCOPE_BYTES} bytes, with no space at either end.")
    return Caller(user, tuple(sorted(set(map(scope_tag, scopes)))), expires)
