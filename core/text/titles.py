"""What the shape of a title says: where its name starts, what it is only meant for, and which variant it is."""

import re

import regex

from core.text.words import Span

# With a capital only: in a search, `the` was typed.
_ARTICLES = "The|An?|Der|Die|Das|Les?|Las?|El|Los|Il|Het"
_LEAD = regex.compile(
    rf"(?:[\p{{So}}\p{{Sk}}\p{{M}}\p{{Cf}}¿¡\"“„«]\s*)*+(?:(?:{_ARTICLES}) |L['’])?(?=[\p{{L}}\p{{N}}])"
).match
_MEANT_FOR = re.compile(
    r" (?:[Ff]or|FOR|[Cc]ompatible [Ww]ith|[Ff]its|für|pour|para|per|voor|для) (.+?)(?= [-–—|] | with |$)"
)
_BETWEEN_PHRASES = regex.compile(
    r"""(?xi) [,;:.!?](?:\s|$) | \s[\p{Pd}/+]+\s | [|()\[\]{}<>"“”] | \s(?:with|w/|without|by|from|mit|avec)\s"""
)

_OPTIONS = frozenset(
    """xxs xs s m l xl xxl xxxl 2xl 3xl 4xl small medium large light dark
    beige black blue bronze brown burgundy charcoal clear cream gold gray green grey ivory khaki navy olive orange
    pink purple red silver tan teal turquoise white yellow
    schwarz weiß rot blau grün gelb grau noir blanc rouge bleu vert jaune gris negro blanco rojo azul verde""".split()
)
_AMOUNT = re.compile(r"[\d.,]+ ?(?:[gt]b|[cm]?l|k?g|[cm]?m|oz|lb)|(?:size |eu |[wl])[\d.]+").fullmatch
_LAST_WORD = regex.compile(
    r"(?r)(?<=[^\s(])[\s/,(-]+((?:\d[\d.,]* ?)?\p{L}+|(?:size |eu |[wl])[\d.]+)\)?"
).match
_LAST_CLAUSE = regex.compile(r"(?r)(?: [-–—/|] |, | \()").search
_LONGEST_OPTION = 3  # in words


def name_start(title: str) -> int:
    """After a leading emoji or article."""
    found = _LEAD(title)
    return found.end() if found else 0


def meant_for(title: str) -> list[Span]:
    """The `Nova 7` of `Case for Nova 7 - Black`."""
    return [found.span(1) for found in _MEANT_FOR.finditer(title)]


def phrases_in(title: str) -> list[str]:
    """Those that may say what it is. The `Nova 7` of `Case for Nova 7` does not, and nor does a colour."""
    name = _MEANT_FOR.sub("|", title[: len(without_options(title))])
    return [phrase for part in _BETWEEN_PHRASES.split(name) if (phrase := part.strip())]


def product_of(title: str) -> str:
    """The same for all its variants. If a title ends in no known option, its last word may still be one."""
    has_no_option = (name := without_options(title)) == title.lower()
    return name.rpartition(" ")[0] if has_no_option and name.count(" ") > 1 and not title.islower() else name


def without_options(title: str) -> str:
    """In lower case: `Alder hoodie - S - Blue` is an `alder hoodie`."""
    name = title.lower()
    while True:
        if (word := _LAST_WORD(name)) and (word[1] in _OPTIONS or _AMOUNT(word[1])):
            name = name[: word.start()]
        elif (clause := _LAST_CLAUSE(name)) and _is_option(name[: clause.start()], name[clause.end() :]):
            name = name[: clause.start()]
        else:
            return name


def _is_option(before: str, ending: str) -> bool:
    """In `Acme - Slim Case`, the ending is the product itself."""
    return " " in before and len(ending) < len(before) and ending.count(" ") < _LONGEST_OPTION
