from collections.abc import Iterator
from contextlib import contextmanager


class ForetypeError(Exception):
    """A failure that the user can mend. Its message says what happened and how."""

    exit_code = 1


class RefusedError(ForetypeError):
    """The gate did not let a version go live."""

    exit_code = 3


@contextmanager
def missing_extra(name: str) -> Iterator[None]:
    """Wraps the imports of an optional dependency."""
    try:
        yield
    except ImportError:
        raise ForetypeError(
            f"This needs the extra `{name}`. In Foretype's folder, run: pip install '.[{name}]'"
        ) from None
