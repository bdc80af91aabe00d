"""The one filter for all text that the public wrote: search logs, messages and live trends."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from core.safety.offensive import Offensive
from core.safety.personal import is_plain_word, personal_data
from core.safety.statements import any_statement
from core.safety.wordlists import word_lists
from core.settings import LiveOptions
from core.text.folding import fold
from core.text.phrases import Phrases

_ENDINGS = "com|org|gov|edu|info|biz|io|co|ly|me|gg|to|tk|ru|cn|de|fr|uk|xyz|top|site|shop|online|example"
_HOST = rf"[a-z0-9](?:\.(?:{_ENDINGS})|(?<!asp)(?<!vb)\.net)"
# A bare name such as `amazon.com` is what people search for, and stays.
_LINK = re.compile(
    rf"\b(?:https?|ftp)://\S|\bwww\.[\w-]+\.\w|{_HOST}/\w|\w at [\w.-]{{0,63}}{_HOST}\b"
    r"|\w(?: dot |\[\.\])(?:com|net|org)\b(?<!the dot com)(?! (?:bubble|boom|era|crash))"
)


class Objection(NamedTuple):
    """Why a text must not be suggested."""

    reason: str  # It never quotes the text.
    offending_words: str = ""  # only of an offensive text, which is known to hold no personal data


class Screen:
    """Applies every filter to the texts of one source."""

    def __init__(self, settings: LiveOptions, sample: Sequence[str], vouched: Collection[str] = ()) -> None:
        self._offensive = Offensive(settings.allow, vouched, sample)
        self._allowed = set(map(fold, settings.allow))
        self._protected = Phrases.folded(settings.protect)
        self._names = set(map(fold, settings.protect))

    def warm(self) -> None:
        """Load the word lists and dictionaries now, so that no keystroke waits for them."""
        self._offensive.warm()

    def clears(self, word: str) -> bool:
        """For a word of a to z. A text of such words has no objection, unless `suspect_phrases` finds one in it."""
        return is_plain_word(word) and not self._protected.starts_with(word) and self._offensive.clears(word)

    def objection(self, text: str, language: str = "", *, keeps_links: bool = False) -> Objection | None:
        if kind := personal_data(text):
            return Objection(f"holds {kind}")
        if not keeps_links and _LINK.search(fold(text)) and fold(text) not in self._allowed:
            return Objection("holds a link")
        if self._protected and self._protected.within(text) and fold(text) not in self._names:
            return Objection("completes a protected name")
        if offence := self._offensive.offence(text, language):
            return Objection(f"offensive ({offence.rule})", offence.words)
        return None


def suspect_phrases() -> str:
    """A regular expression for RE2. It finds all that cleared words can make together, and some more."""
    listed = (
        " ".join(words) for words in word_lists().phrases if len(words) > 1 and all(map(str.isalpha, words))
    )
    return f"(?:^| )(?:{any_statement()}|{'|'.join(listed)}|[a-z] [a-z] [a-z])(?: |$)"
