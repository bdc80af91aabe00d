"""Keyboard layouts, as data. To add one, list its rows key for key with the English ones."""

from collections.abc import Callable

import regex

from core.text.folding import fold_letters

# The digits' row, the three letter rows, and then the keys with Shift. A space stands for a key that does not differ.
ENGLISH = (
    "`1234567890-=",
    "qwertyuiop[]\\",
    "asdfghjkl;'",
    "zxcvbnm,./",
    '~QWERTYUIOP{}ASDFGHJKL:"ZXCVBNM<>?^&',
)
LAYOUTS = {
    "ru": ("ё", "йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю.", "ё          хъ         жэ       бю"),
    "uk": ("'", "йцукенгшщзхїґ", "фівапролджє", "ячсмитьбю.", "           хї         жє       бю"),
    "he": ("", "/'קראטוןםפ", "שדגכעיחלךף,", "זסבהנמצתץ.", ""),
    "ar": ("ذ", "ضصثقفغعهخحجد", "شسيبلاتنمكط", "ئءؤر ىةوزظ", "      إ           أ          آ"),
    "th": ("_ๅ/-ภถุึคตจขช", "ๆไำพะัีรนยบลฃ", "ฟหกดเ้่าสวง", "ผปแอิืทมใฝ", "   ฎฑธํ๊ณฯญฐ ฤฆฏโฌ็๋ษศซ   ฉฮฺ์ ฒฬฦู฿"),
    "ko": ("", "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔ", "ㅁㄴㅇㄹㅎㅗㅓㅏㅣ", "ㅋㅌㅊㅍㅠㅜㅡ", " ㅃㅉㄸㄲㅆ   ㅒㅖ"),
}  # fmt: skip

_HANGUL = regex.compile(r"\p{Hangul}+")


def _keys(layout: tuple[str, ...]) -> dict[str, str]:
    """What each English key types there. A capital types the same as its small letter, unless the layout says."""
    rows = zip(ENGLISH, layout, strict=True)
    own = {key: letter for keys, row in rows for key, letter in zip(keys, row, strict=False) if letter != " "}
    return own | {key.upper(): letter for key, letter in own.items() if key.upper() not in own}


_KEYS = list(map(_keys, LAYOUTS.values()))
_FROM_ENGLISH = [str.maketrans(keys) for keys in _KEYS]
_TO_ENGLISH = [
    str.maketrans({letter: key.lower() for key, letter in reversed(keys.items())}) for keys in _KEYS
]


def _neighbours(rows: tuple[str, ...]) -> set[str]:
    """Each row sits half a key to the right of the one above."""
    pairs: set[str] = set()
    for row, below in zip(rows, (*rows[1:], ""), strict=True):
        for i, key in enumerate(row):
            for other in row[i + 1 : i + 2] + below[max(i - 1, 0) : i + 1]:
                pairs |= {key + other, other + key}
    return pairs


NEIGHBOURING_KEYS = frozenset(
    pair for layout in (ENGLISH, *LAYOUTS.values()) for pair in _neighbours(layout[1:4]) if " " not in pair
)


def in_other_layouts(typed: str, is_start: Callable[[str], bool] = bool) -> list[str]:
    """What the same keys would have typed: in each other layout if they were English, and else in English.

    `is_start` says whether any word starts with a letter. Most layouts are ruled out by that, which is far quicker.
    """
    if typed.isascii():
        found = [typed.translate(table) for table in _FROM_ENGLISH if is_start(typed[:1].translate(table))]
        return [one for one in dict.fromkeys(found) if not one.isascii()]
    keys = _HANGUL.sub(
        lambda syllables: fold_letters(syllables[0]), typed.lower()
    )  # Folding spells them as keys.
    return [one for one in dict.fromkeys(keys.translate(table) for table in _TO_ENGLISH) if one.isascii()]
