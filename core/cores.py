"""How many processes to run side by side, unless the user says."""

_MAX_PROCESSES = 8


def usable_cores() -> int:
    """A container's CPU limit counts, and so does `taskset`."""
    import loky  # here, because most commands have no use for it

    return min(int(loky.cpu_count()), _MAX_PROCESSES)
