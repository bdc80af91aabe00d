"""Personal data and secrets. When a number could be either a phone or a part, it counts as a phone."""

import ipaddress
import re
from itertools import pairwise

from anyascii import anyascii
from stdnum import iban, isbn, luhn

_PLAIN_WORDS = re.compile(r"(?:[a-z']{1,15} )*+[a-z']{0,15}")  # most queries, and never private
_EMAIL = re.compile(
    r"[\w.+-](?:@|%40| ?[(\[]at[)\]] ?)[\w-]*[a-z][\w-]*(?:\.[\w-]+)*\.[a-z]{2,}"
    r"|\w ?@ ?(?:gmail|yahoo|hotmail|outlook)",
    re.I,
)

_IPV4 = re.compile(r"(?<![\d.])(?<!\bv)(?<!version )(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)", re.I)
_IPV6 = re.compile(r"(?<![\w:])[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,7}(?![\w:])", re.I)
_IBAN = re.compile(r"\b[a-z]{2}\d\d(?: ?[a-z0-9]{4}){2,7}(?: ?[a-z0-9]{1,4})?\b", re.I)

_SECRET = re.compile(
    r"""(?x)
      \b(?:AKIA|ASIA)[A-Z0-9]{16} | \b(?:gh[pousr]|github_pat|[sr]k_live|[sr]k_test|whsec|npm|hf)_\w{16}
    | \b(?:xox[a-z]|glpat)-[\w-]{10} | \bsk-(?=[\w-]*\d)[\w-]{20} | \bAIza[\w-]{30} | \beyJ[\w-]{8,}\.[\w-]{4}
    | BEGIN[ A-Z]*PRIVATE\ KEY | ://[^\s/:]+:[^\s/]+@ | \bbearer\ (?=\S*\d)\S{12}
    | (?:passw(?:or)?d|passwort|pwd|secret|token|api[_ -]?key)(?:\s?=\s?[^\s=]{4} | \s?:\s?(?=\S*[\d!$])[^\s:]{4})
    | (?:password|passwort)\ (?:is\ )?(?=\S*\d)(?=\S*[a-z])\S{6}
    | [0-9a-f]{32} | [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}
    """,
    re.I,
)
_LONG_TOKEN = re.compile(r"[A-Za-z0-9+/]{20,}")

_YEAR = r"(?:19|20)\d\d"
# Numbers that are long, but nobody's: dates, spans of years, versions, amounts, CVE ids and dimensions.
_HARMLESS = re.compile(
    rf"""(?x)(?<![\d.+-])(?:
        {_YEAR}([-./])\d\d?\1\d\d? | \d\d?([-./])\d\d?\2{_YEAR} | {_YEAR}(?:[-/ ]{_YEAR})+
      | (?:\d+\.\d|[1-9]\d?\.\d)(?:\.\d+)+(?:-\d+)? | [1-9]\d{{0,2}}(?:[,. ]000){{2,}} | cve-{_YEAR}-\d+ | 0x[0-9a-f]+
      | \d+(?:x\d+)+
    )(?![-.]?\d)""",
    re.I,
)
_ISBN = re.compile(r"\b97[89](?:[- ]?\d){10}\b")
_CARD = re.compile(r"(?<!\d)(?=(\d{4}([ .-]?)(?:\d{4}\2\d{4}\2\d{1,7}|\d{6}\2\d{4,5}))(?!\d))")
_PHONE = re.compile(
    r"""(?x)(?<!\d)(?:
        \+\d(?:[ ()./-]{0,2}\d){6}                      # with a country code
      | \(\d{2,5}\)(?:[ .-]?\d){6}                      # with an area code in brackets
      | (?<![.,a-z])0(?:[ ()./-]{0,3}\d){8}             # with a trunk prefix
      | \d{9}                                           # bare, which also covers id numbers
      | (?:\d{3}[ .-]\d{3}[ .-]\d{4} | \d{2,3}[ .-]\d{4}[ .-]\d{4} | \d{3}-\d\d-\d{4} | \d{5}[ -]\d{5}
         | \d{3}[ -]\d{7,8} | [6-9]\d\d[ -]\d{3}[ -]\d{3} | \d{3}[ -]\d{3}[ -]\d\d[ -]\d\d
         | (?<![\w-])[2-9]\d\d-\d{4})(?![\da-z-])
    )""",
    re.I,
)


def personal_data(text: str) -> str | None:
    """Why the text must not be published, if it must not."""
    if _PLAIN_WORDS.fullmatch(text):
        return None
    text = anyascii(text)  # other scripts' digits, and dashes of any kind
    if _EMAIL.search(text):
        return "an e-mail address"
    if _SECRET.search(text) or any(map(_looks_random, _LONG_TOKEN.findall(text))):
        return "a secret token"
    if sum(map(str.isdigit, text)) == 0:
        return None
    if any(map(_is_address, _IPV4.findall(text) + _IPV6.findall(text))):
        return "an IP address"
    text = _ISBN.sub(lambda found: "_" if isbn.is_valid(found[0]) else found[0], text)
    cards = (re.sub(r"\D", "", number) for number, _ in _CARD.findall(text))
    if any(map(luhn.is_valid, cards)) or any(iban.is_valid(found) for found in _IBAN.findall(text)):
        return "a card or account number"
    return "a phone number" if _PHONE.search(_HARMLESS.sub("_", text)) else None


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
    return "digit" in kinds and switches >= max(7, len(token) / 4)
