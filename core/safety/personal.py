"""Personal data and secrets."""

import ipaddress
import re
import unicodedata
from itertools import pairwise

import regex
from anyascii import anyascii

from core.safety.numbers import personal_number

_PLAIN_WORDS = re.compile(r"(?:(?!dot )[a-z']{1,15} )*+[a-z']{0,15}")  # most queries
_DIGIT_OR_DASH = regex.compile(r"(?V1)[[\p{Nd}\p{Pd}−]--\p{ASCII}]")
_PROVIDERS = "gmail|yahoo|hotmail|outlook|icloud|aol|gmx|protonmail"
_DOT = r"(?:\.| dot | ?[(\[]dot[)\]] ?)"
_FILE_TYPES = "png|jpe?g|gif|svg|webp|js|css|service"  # as in logo@2x.png
_EMAIL = re.compile(
    rf"""(?x)
      [\w.+-] (?: @ | \ @\  | %40 | \ ?[(\[{{]at[)\]}}]\ ? | (?-i:(?<![A-Z])\ AT\ ) | _at_ )
        [\w-]{{1,63}} (?:(?-x:{_DOT})[\w-]{{1,63}})* (?-x:{_DOT}) (?!(?:{_FILE_TYPES})\b) [^\W\d_]{{2,}} \b (?!\.\w)
    | \w\ at\ [\w.-]{{1,63}}\ dot\ (?:com|org|net|edu|gov|info|co|io|de|fr|uk)\b
    | \w\ ?@\ ?(?:{_PROVIDERS}) | \w\ at\ (?:{_PROVIDERS})\.[a-z]
    """,
    re.I,
)
_IPV4 = re.compile(r"(?<![\d.])(?<!\bv)(?<!version )(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)", re.I)
_IPV6 = re.compile(r"(?<![\w:])[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,7}(?![\w:])", re.I)
_SECRET = re.compile(
    r"""(?x)
      \b(?:AKIA|ASIA)[A-Z0-9]{16} | \b(?:gh[pousr]|github_pat|[sr]k_live|[sr]k_test|whsec|npm|hf)_\w{16}
    | \b(?:xox[a-z]|glpat)-[\w-]{10} | \bsk-(?=[\w-]*\d)[\w-]{20} | \bAIza[\w-]{30} | \beyJ[\w-]{8,}\.[\w-]{4}
    | BEGIN[ A-Z]*PRIVATE\ KEY | ://[^\s/:]+:[^\s/]+@ | \bbearer\ (?=\S*\d)\S{12}
    | (?:passw(?:or)?d|passwort|pwd|secret|token|api[_ -]?key)(?:\s?=\s?[^\s=]{4} | \s?:\s?(?=\S*[\d!$])[^\s:]{4})
    | (?:password|passwort)\ (?:is\ )?(?=\S*\d)(?=\S*[a-z])\S{6}
    | [0-9a-f]{32} | [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}
    """,
    re.I | re.ASCII,
)
_LONG_TOKEN = re.compile(r"[A-Za-z0-9+/]{20,}")


def personal_data(text: str) -> str | None:
    """Why the text must not be published, if it must not."""
    if _PLAIN_WORDS.fullmatch(text):
        return None
    text = _DIGIT_OR_DASH.sub(lambda found: anyascii(found[0]), unicodedata.normalize("NFKC", text))
    if _EMAIL.search(text):
        return "an e-mail address"
    if _SECRET.search(text) or any(map(_looks_random, _LONG_TOKEN.findall(text))):
        return "a secret token"
    if any(map(_is_address, _IPV4.findall(text) + _IPV6.findall(text))):
        return "an IP address"
    return personal_number(text.lower()) if sum(map(str.isdigit, text)) > 3 else None


def is_plain_word(word: str) -> bool:
    """A text of such words holds no personal data."""
    return bool(_PLAIN_WORDS.fullmatch(f"{word} "))


def _is_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return any(map(str.isdigit, text))  # `a::b` is code


def _looks_random(token: str) -> bool:
    """Names and paths switch between digits, capitals and small letters far less often than keys do."""
    kinds = ["digit" if char.isdigit() else "capital" if char.isupper() else "small" for char in token]
    switches = sum(a != b and (a, b) != ("capital", "small") for a, b in pairwise(kinds))
    is_a_list = token.count("/") > len(token) / 10  # such as BMP180/BMP280/BME280/BMP388
    return not is_a_list and "digit" in kinds and switches >= max(7, len(token) / 4)
