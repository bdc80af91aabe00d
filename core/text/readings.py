"""How Chinese and Japanese are typed: in pinyin, by its initials, or in kana."""

from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from typing import Any

import regex

from core.text.folding import Folded, fold
from core.text.words import Word, is_unspaced

_HAN = regex.compile(r"\p{Han}+")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_MAX_SYLLABLES = 10  # in one reading; it may start at any of them


def readings(text: Folded) -> list[Word]:
    if not _HAN.search(text.folded):
        return []
    # Han letters alone may be in either language.
    return [*(() if _KANA.search(text.folded) else _pinyin(text.folded)), *_kana(text)]


def _pinyin(folded: str) -> Iterator[Word]:
    from pypinyin import lazy_pinyin  # here, since its tables take 50 MB

    for run in _HAN.finditer(folded):
        sounds = lazy_pinyin(run[0], errors=list)  # type: ignore[arg-type]
        syllables = [Word(sound, at, at + 1) for at, sound in enumerate(sounds, run.start())]
        yield from _endings(syllables)
        initials = _endings([Word(one.text[0], one.start, one.end) for one in syllables])
        yield from (word for word in initials if len(word.text) > 1)


def _kana(text: Folded) -> Iterator[Word]:
    if not (tokenizer := _japanese_tokenizer()):
        return
    run: list[Word] = []
    for piece in tokenizer.tokenize(text.original[:10_000]):
        if is_unspaced(piece.surface()) and _KANA.match(reading := piece.reading_form()):
            run.append(Word(fold(reading), text.offset(piece.begin()), text.offset(piece.end())))
        else:
            yield from _endings(run)
            run = []
    yield from _endings(run)


def _endings(syllables: list[Word]) -> Iterator[Word]:
    for first in range(len(syllables)):
        some = syllables[first : first + _MAX_SYLLABLES]
        yield Word("".join(one.text for one in some), some[0].start, some[-1].end, is_form=True)


@cache
def _japanese_tokenizer() -> Any:
    """None without the extra `japanese`."""
    if not (find_spec("sudachipy") and find_spec("sudachidict_small")):
        return None
    from sudachipy import Dictionary

    return Dictionary(dict="small").tokenizer()
