"""Keyboard layouts, as data. To add one, list its letter rows key for key with the others."""

from itertools import permutations

# The key left of 1, the three letter rows, and then the shifted keys that are letters in any layout.
LAYOUTS = {
    "en": ("`", "qwertyuiop[]", "asdfghjkl;'", "zxcvbnm,./", '~{}:"<>'),
    "ru": ("ё", "йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю.", "ЁХЪЖЭБЮ"),
}

_SWITCHES = [str.maketrans("".join(a), "".join(b)) for a, b in permutations(LAYOUTS.values(), 2)]


def _neighbours(rows: tuple[str, ...]) -> set[str]:
    """Each row sits half a key to the right of the one above."""
    pairs: set[str] = set()
    for row, below in zip(rows, (*rows[1:], ""), strict=True):
        for i, key in enumerate(row):
            for other in row[i + 1 : i + 2] + below[max(i - 1, 0) : i + 1]:
                pairs |= {key + other, other + key}
    return pairs


NEIGHBOURING_KEYS = frozenset(pair for layout in LAYOUTS.values() for pair in _neighbours(layout[1:4]))


def in_other_layouts(typed: str) -> list[str]:
    """What the same keys would have typed in each other layout."""
    lower = typed.lower()
    return [switched for table in _SWITCHES if (switched := lower.translate(table)) != lower]
