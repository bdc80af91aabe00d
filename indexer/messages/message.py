"""A message from any source, and the parts of it that may be published."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import NamedTuple

import regex
from click import unstyle

from core.index.names import AUTHOR, CHANNEL, CONVERSATION, facet_value, scope_tag
from core.safety.personal import personal_data
from core.text.folding import clean
from indexer.tally import Tally

MAX_MESSAGE_CHARS = 40_000  # Slack's own limit
MAX_LINK_CHARS = 200
MAX_NAME_CHARS = 100

_LINK = regex.compile(
    r"""(?:\b\w{2,8}://|\bwww\.|(?<![\w@/.-])(?=[a-z\d.-]{1,100}\.(?:com|org|net|io|dev)/\w))[^\s<>"'`]+"""
)
_MENTION = regex.compile(r"(?<!\S)[@#!]\w\S*")
# Commit ids, UUIDs, and e-mail and IP addresses. They are everyday words of a chat, and no reason to drop it.
_IDENTIFIER = re.compile(
    r"""(?ix) (?<![\w.+-]) (?:
        [\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+
      | [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12} | (?=[0-9]*[a-f])(?=[a-f]*[0-9])[0-9a-f]{7,64}
      | (?:\d{1,3}\.){3}\d{1,3}(?:[:/]\d+)? | (?=[a-f:]*\d)[0-9a-f]{0,4}(?::[0-9a-f]{0,4}){2,7}
    ) (?![\w-])"""
)
_FENCED = regex.compile(r"(?s)```.*?(?:```|$)")
_LONGEST_COMMAND = 200
_IS_HTML = re.compile(
    r"</(?:p|div|span|a|b|i|em|strong|li|td|body|code|pre|h\d)>|<br ?/?>|^<p>", re.IGNORECASE
).search
_INLINE = frozenset("a abbr b code em font i mark s small span strong sub sup u".split())


class Message(NamedTuple):
    """What one person wrote at one time."""

    text: str
    author: str  # an id, or empty
    name: str  # the author's, as people type it
    other_names: tuple[str, ...]
    moment: float | None
    channel: str
    channel_id: str
    scope: str
    files: tuple[str, ...] = ()  # the names of its attachments
    links: tuple[str, ...] = ()
    id: str = ""  # a tag, if its export tells messages apart
    edited: float = 0.0  # when it got this wording, in whole seconds


class Retraction(NamedTuple):
    """A message was deleted, or lost a wording."""

    earlier: (
        Message  # as far as the export tells it. Its `edited` is when it ended, or infinite for a deletion.
    )
    has_text: bool


@dataclass
class Notices:
    """What exports say about earlier messages, which other exports may hold."""

    closed: dict[str, str] = field(default_factory=dict)  # the scope of each private channel, by its id
    names: dict[str, str] = field(default_factory=dict)  # of those channels
    retractions: list[Retraction] = field(default_factory=list)

    def close(self, channel_id: str, name: str, scope: str) -> None:
        self.closed[channel_id], self.names[channel_id] = scope, name


def message_id(channel_id: str, within_it: str) -> str:
    return scope_tag(f"{channel_id}\n{within_it}")


def author_facet(message: Message) -> str:
    return message.author and facet_value(AUTHOR, message.author)


def channel_name(message: Message) -> str:
    return clean(message.channel).lstrip("#")[:MAX_NAME_CHARS]


def place_facet(message: Message) -> str:
    """For its channel, or else its conversation."""
    if name := channel_name(message):
        return facet_value(CHANNEL, name)
    return message.channel_id and f"{CONVERSATION}:{scope_tag(message.channel_id)}"


def publishable(messages: Iterator[Message], tally: Tally) -> Iterator[Message]:
    """Links go apart from the text. A line break stands for all that is cut out, so that no phrase runs across it."""
    for message in messages:
        text = unstyle(message.text[:MAX_MESSAGE_CHARS])  # Pasted output may have colour codes.
        text = _TextOfHtml(text).text if _IS_HTML(text) else text
        links = (link.partition("#")[0].rstrip(".,;:!?)]*_") for link in _LINK.findall(text))
        text = _IDENTIFIER.sub("\n", _MENTION.sub("\n", _LINK.sub("\n", text)))
        # The whole text goes, since a piece of a phone number or a key would pass the filter for phrases.
        if reason := personal_data(text):
            tally.skipped[f"holds {reason}"] += 1
            yield message._replace(text="", files=())
        else:
            kept = tuple(link for link in links if len(link) <= MAX_LINK_CHARS)
            yield message._replace(text=_without_pastes(text), links=kept)


def _without_pastes(text: str) -> str:
    """A long fenced block is a log or some data, and not its author's words. A short one may be a command."""
    return _FENCED.sub(lambda block: block[0] if len(block[0]) <= _LONGEST_COMMAND else "\n", text)


class _TextOfHtml(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self._pieces: list[str] = []
        self._links: list[str] = []
        self.feed(html.replace("<![", "<!"))  # The parser fails on an unknown marked section.
        self.close()
        self.text = "\n".join(["".join(self._pieces), *self._links])

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._links += (value for name, value in attrs if name == "href" and value and _LINK.match(value))
        self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        self._pieces.append("" if tag in _INLINE else "\n")

    def handle_data(self, data: str) -> None:
        if self.cdata_elem is None:  # not in a script or a style
            self._pieces.append(data.replace("\n", " "))
