"""How many processes to run side by side, unless the user says."""

import loky

_MAX_PROCESSES = 8


def usable_cores() -> int:
    """A container's CPU limit counts, and so does `taskset`."""
    return min(int(loky.cpu_count()), _MAX_PROCESSES)
