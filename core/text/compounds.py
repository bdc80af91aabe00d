"""The parts of compound words, such as `jacke` in `Winterjacke`.

A word is cut where its two parts are, on average, more frequent in some language than the word itself.
Koehn and Knight describe that in "Empirical Methods for Compound Splitting", EACL 2003. Only public
word frequencies decide, so an entry's parts never depend on other entries.
"""

from collections.abc import Iterator

from core.text.languages import frequencies, languages_of

_COMPOUNDING = ("en", "de", "nl", "sv", "da", "nb", "fi")
_LINKS = ("s", "es", "n", "en", "e")  # as in Arbeit-s-hose and boek-en-kast
_SHORTEST_PART = 3
_SHORTEST_UNKNOWN_PART = 5
_UNKNOWN = 1e-9  # the frequency of a part that no list has


def compound_parts(word: str, start: int = 0) -> list[tuple[str, int, int]]:
    """Each part of a word in lower case, with its span. `start` is where the word lies in a longer one."""
    if len(word) < 2 * _SHORTEST_PART or not (cut := max(_cuts(word), default=None)):
        return []
    _, at, heads = cut
    tail = word[at:]
    parts = [(tail, start + at, start + len(word)), *((head, start, start + len(head)) for head in heads)]
    return parts + compound_parts(heads[0], start) + compound_parts(tail, start + at)


def _cuts(word: str) -> Iterator[tuple[float, int, list[str]]]:
    """How likely each cut is, where it lies, and the first part with and without its link."""
    own = languages_of(word)[:1]
    for language in own or _COMPOUNDING:
        if language not in _COMPOUNDING:
            return
        known = frequencies(language)
        # Three letters at the end of an English or unknown word are mostly a suffix.
        shortest_tail = _SHORTEST_PART + (language == "en" or not own)
        for at in range(_SHORTEST_PART, len(word) - shortest_tail + 1):
            head, tail = word[:at], word[at:]
            may_be_unknown = not own and min(len(head) + 1, len(tail)) >= _SHORTEST_UNKNOWN_PART
            if not (may_be_unknown or tail in known):
                continue
            is_linked = language != "en" and head.endswith(_LINKS)
            unlinked = (
                [head.removesuffix(link) for link in _LINKS if head.endswith(link)] if is_linked else []
            )
            heads = [
                one
                for one in (head, *unlinked)
                if one in known and len(one) >= _SHORTEST_PART + (one != head)
            ]
            if heads and tail in known:
                likelihood = (max(known[one] for one in heads) * known[tail]) ** 0.5
            elif may_be_unknown and (heads or tail in known):
                likelihood = (known[heads[0] if heads else tail] * _UNKNOWN) ** 0.5
            else:
                continue
            if likelihood > known.get(word, 0):
                yield likelihood, at, heads or [head]
