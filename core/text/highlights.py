"""Where a folded text lies in an entry's own spelling."""

import regex

from core.index.keys import WORD, word_starts
from core.text.folding import fold_letters

Span = tuple[int, int]

_CLUSTER = regex.compile(r"\X")
_WORD = regex.compile(WORD)


def initials(text: str, needle: str) -> list[Span]:
    """The first letter of each word that the needle's letters stand for."""
    starts = [start for start in (0, *word_starts(text)) if text[start].isalnum()]
    return [(start, start + 1) for start in starts[: len(needle.rstrip())]]


def highlights(text: str, needle: str) -> list[Span]:
    """Half-open ranges of code points, which never split a letter from its marks.

    `needle` is sought whole at the start of a word, and failing that word by word. There are no
    ranges if it is not in the text, as when an alias matched.
    """
    bare = needle.rstrip()
    if not bare:
        return []
    if text.isascii():
        folded = text.lower() + " "
        at = folded.find(needle)
        if at == 0 or (at > 0 and folded[at - 1] == " "):  # nearly every time, and far quicker
            return [(at, at + len(bare))]
        return _locate(folded, [0, *word_starts(text)], needle)

    pieces = [(match.span(), fold_letters(match[0])) for match in _CLUSTER.finditer(text)]
    origins: list[Span] = []  # for each folded character, the cluster that it came from
    letters: list[str] = []
    position: dict[int, int] = {}
    for span, piece in pieces:
        position[span[0]] = len(letters)
        for letter in piece:
            if letter != " " or letters[-1:] not in ([], [" "]):
                letters.append(letter)
                origins.append(span)
    starts = sorted(position[start] for start in (0, *word_starts(text)) if start in position)
    spans = _locate("".join(letters) + " ", starts, needle)
    return [(origins[start][0], origins[end - 1][1]) for start, end in spans]


def _locate(folded: str, starts: list[int], needle: str) -> list[Span]:
    for start in starts:
        if folded.startswith(needle, start):
            return [(start, start + len(needle.rstrip()))]
    spans: list[Span] = []
    ahead = iter(starts)
    for word in _WORD.findall(needle):
        after = spans[-1][1] if spans else 0
        found = next((start for start in ahead if start >= after and folded.startswith(word, start)), None)
        if found is None:
            return []
        spans.append((found, found + len(word)))
    return spans
