"""All the words by which an entry can be found: its own, and their other forms."""

from collections.abc import Iterator
from functools import lru_cache

import regex

from core.text.compounds import compound_parts
from core.text.folding import Folded, fold
from core.text.numbers import has_digit, number_spellings
from core.text.readings import readings
from core.text.respellings import in_one_script, is_in_one_script, respellings, sound_of
from core.text.words import Word, hump_parts, is_plain, is_symbol, is_unspaced, placed_words

MAX_WORD_CHARS = 40  # of a word that is joined from others, or derived from one

_JOINING = frozenset(["", "'", "-", ".", "_", "&"])  # what people leave out between two words
_MAX_JOINED = 8
_SHORTEST_JOINED_NUMBER = 5  # `0315-80` may be typed as one number, but `1-2` is not twelve
_AND = ("and", "und", "et")
_HAS_CYRILLIC = regex.compile(r"\p{Cyrillic}").search
_HANGUL_SYLLABLE = regex.compile(r"\p{Hangul_Syllable_Type=LV}|\p{Hangul_Syllable_Type=LVT}")


def own_words(text: Folded) -> list[Word]:
    """Its words, their camelCase parts, and their plainer spellings, as `wifi` for `Wi-Fi` and `7` for `07`."""
    if is_plain(text.original):
        words, start = [], 0
        for piece in text.folded.split(" "):
            if piece:
                words.append(Word(piece, start, start + len(piece)))
            start += len(piece) + 1
        return words
    words = placed_words(text.folded)
    parts = hump_parts(text, words)
    split = {part.start for part in parts}
    smallest = sorted(
        [word for word in words if word.start not in split] + parts, key=lambda word: word.start
    )
    known = {(word.start, word.end) for word in words}
    more = [word for word in _joined(smallest, text.folded) if (word.start, word.end) not in known]
    if has_digit(text.folded):
        more += number_spellings(text.folded)
    if _HAS_CYRILLIC(text.folded):
        more += _look_alikes(text, words)
    return words + parts + more


def other_forms(text: Folded, words: list[Word]) -> list[Word]:
    """What people type for those words, though the text does not spell it. It needs dictionaries, so it is slow."""
    forms = [
        Word(form, word.start + start, word.start + end, is_form=True)
        for word in words
        for form, start, end in _forms_of(text.spelling(word.start, word.end).lower(), word.text)
    ]
    return forms if text.original.isascii() else forms + readings(text)


def _look_alikes(text: Folded, words: list[Word]) -> Iterator[Word]:
    """In small letters, `нет` does not look like `het`."""
    for word in words:
        for same in in_one_script(word.text):
            if not (is_in_one_script(word.text) and text.spelling(word.start, word.end).islower()):
                yield Word(same, word.start, word.end)


def _joined(words: list[Word], folded: str) -> Iterator[Word]:
    """Each run of linked words, and each of its endings, as one word."""
    run: list[Word] = []
    for word in [*(word for word in words if not is_symbol(word.text)), None]:
        if run and not (word and _are_linked(run[-1], word, folded)):
            for first in range(max(len(run) - _MAX_JOINED, 0), len(run) - 1):
                text = "".join(one.text for one in run[first:])
                if _SHORTEST_JOINED_NUMBER * text.isdigit() <= len(text) <= MAX_WORD_CHARS:
                    yield Word(text, run[first].start, run[-1].end)
            run = []
        run += [word] if word else []


def _are_linked(word: Word, following: Word, folded: str) -> bool:
    gap = folded[word.end : following.start]
    if word.text.isdigit() or following.text.isdigit():
        return gap == "-" and (word.text + following.text).isdigit()
    return gap in _JOINING and not (is_unspaced(word.text) or is_unspaced(following.text))


@lru_cache(maxsize=200_000)
def _forms_of(spelling: str, folded: str) -> tuple[tuple[str, int, int], ...]:
    """Each form of one word, with the part of the folded word that it stands for."""
    if folded in ("&", "+"):
        return tuple((word, 0, 1) for word in _AND)
    if len(spelling) > MAX_WORD_CHARS or folded.isdigit() or is_symbol(folded) or is_unspaced(folded):
        return ()
    forms = {(other, 0, len(folded)) for other in respellings(spelling)}
    if not folded.isascii():
        forms.add((sound_of(folded), 0, len(folded)))
    for part, start, end in _parts(spelling):
        span = len(fold(spelling[:start])), min(len(fold(spelling[:end])), len(folded))
        forms.update((other, *span) for other in (fold(part), *respellings(part)))
    return tuple(sorted(form for form in forms if form[0] and form[0] != folded))


def _parts(spelling: str) -> list[tuple[str, int, int]]:
    if _HANGUL_SYLLABLE.match(spelling):  # Korean compounds may be cut at any syllable.
        return [(spelling[start:], start, len(spelling)) for start in range(1, len(spelling) - 1)]
    return compound_parts(spelling)
