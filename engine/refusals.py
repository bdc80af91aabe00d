"""The engine's failures, each with a message that says how to mend it."""

from typing import Any

from core.errors import ForetypeError


class EngineError(ForetypeError):
    """The engine did not answer, or refused."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class BlockedError(EngineError):
    """The engine takes no writes, as when a disk is full. Asking again does not help."""


def refusal(status: int, request: str, reply: Any) -> EngineError:
    """`reply` is the body of a reply, or one item of a bulk reply."""
    error = reply.get("error") if isinstance(reply, dict) else None
    kind, reason = (str(error.get("type")), error.get("reason")) if isinstance(error, dict) else ("", "")
    if kind.endswith("block_exception") and status != 503:  # A block with 503 passes, as during an election.
        return BlockedError(
            f"The engine blocks {request}: {reason} If its disk is full, free some space, as with "
            "`foretype prune`. Otherwise lift the block.",
            status,
        )
    if status == 401:
        message = (
            "The engine refused the credentials. Set FORETYPE_ENGINE_API_KEY, "
            "or FORETYPE_ENGINE_USER and FORETYPE_ENGINE_PASSWORD."
        )
    elif kind == "security_exception":  # The engine's own reason names the user or the key.
        message = f"The engine forbids {request}. Grant the privileges in docs/engines.md."
    elif kind:
        message = f"The engine answered {request} with status {status}: {kind}, {reason}"
    elif status == 403:
        message = (
            f"A gateway in front of the engine forbids {request}. Check its access policy. "
            "If it wants requests signed for AWS, set FORETYPE_ENGINE_AWS_REGION."
        )
    else:
        message = f"The engine answered {request} with status {status}."
    return EngineError(message, status)
