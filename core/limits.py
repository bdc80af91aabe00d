"""The limits of one request, and of one machine."""

import os

DEFAULT_SIZE = 10
MAX_SIZE = 50
MAX_QUERY_CHARS = 200
MAX_FILTERS = 100
_MAX_PROCESSES = 8


def usable_cores() -> int:
    """How many processes to run side by side, unless the user says."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MAX_PROCESSES)
