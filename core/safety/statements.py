"""Offence that is made of harmless words: the patterns of `lists/statements.toml`."""

import re
from functools import cache

from core.safety.wordlists import read_toml
from core.text.words import Words

_LOOK_AROUND = re.compile(r"\(\?<?!(?:[^()]|\([^()]*\))*\)")


def find_statement(words: Words) -> tuple[str, str] | None:
    """The kind of offence, and the words that make it."""
    text = " ".join(words)
    return next(((kind, found[0]) for kind, pattern in _patterns() if (found := pattern.search(text))), None)


def any_statement() -> str:
    """One pattern that finds them all, and a little more, since it has no look-around."""
    return _LOOK_AROUND.sub("", "|".join(pattern.pattern for _, pattern in _patterns()))


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    data = read_toml("statements")

    def compiled(patterns: list[str]) -> re.Pattern[str]:
        filled = re.sub(
            r"\{([a-z]+)\}", lambda name: data["sets"][name[1]].replace("\n", ""), "|".join(patterns)
        )
        return re.compile(rf"(?<!\S)(?:{filled})(?!\S)")

    return [(kind, compiled(patterns)) for kind, patterns in data["patterns"].items()]
