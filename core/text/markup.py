"""Shops export their titles as HTML. What only looks like markup, such as `List<T>` or `cut&copy`, stays."""

import re
from html import unescape
from html.entities import html5

_INLINE = "a|b|big|code|del|em|font|i|ins|mark|s|small|span|strong|sub|sup|u"
_BLOCK = "div|h[1-6]|p"
_PAIR = re.compile(rf"(?is)<({_INLINE}|({_BLOCK}))(?:\s[^<>]*)?>(.{{0,1000}}?)</\1>")
_BREAK = re.compile(r"(?i)(?<=\S)<br\s*/?>|<br\s*/?>(?=\S)|<br\s*/>")  # but not `The <br> element`
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][\da-fA-F]{1,6};|\w{2,32};)")  # Some are escaped twice.
_DEEPEST = 5  # tags within tags


def without_markup(text: str) -> str:
    if "<" in text:
        text = _BREAK.sub(" ", text)
        for _ in range(_DEEPEST):
            text = _PAIR.sub(lambda pair: f" {pair[3]} " if pair[2] else pair[3], text)
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    if entity[1][0] == "#" or entity[1] in html5:
        return unescape(f"&{entity[1]}").replace("\ufffd", "")
    return entity[0].replace("&amp;", "&")
