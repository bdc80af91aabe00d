"""Cutting a message into the runs of words that a searchable phrase can come from."""

from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.resources import files

import regex
import wordfreq

MAX_WORDS = 4
MAX_WORD_CHARS = 30

_LANGUAGES = "cs da de es fi fr hi id it nb nl pl pt ru sv tr uk".split()
_SPOKEN = 0.03  # the share of all words that a language's commonest must have, for it to count as spoken
_FUNCTION_WORDS = 120
_LINKS = {"of"}  # the only function word that may stand inside a phrase
_ENGLISH = frozenset((files(__package__) / "english_filler.txt").read_text("utf-8").split())

_ADDRESS = regex.compile(r"\b(?:\w{2,8}://|www\.)\S+|(?<!\S)[@#!]\w\S*")
# A word may hold the punctuation of a command or a file name. Any other mark ends the run.
_TOKEN = regex.compile(r"((?:(?<![\w/])/)?\w+(?:[-./'’+]\w+)*(?:\+\+|#)?)|[^\w\p{Zs}]")
_FENCED = regex.compile(r"(?s)```.*?(?:```|$)")
_LONGEST_COMMAND = 200
_LETTER = regex.compile(r"\p{L}")


def filler_words(sample: Iterable[str]) -> tuple[frozenset[str], str]:
    """The words that no phrase starts or ends with, in the sample's languages, and its main language."""
    counts = Counter(word for text in sample for word in text.lower().split())
    english = set(wordfreq.top_n_list("en", 2_000, "small"))
    shares = {"en": sum(counts[word] for word in wordfreq.top_n_list("en", 30, "small"))}
    filler = set(_ENGLISH)
    for language in _LANGUAGES:
        common = wordfreq.top_n_list(language, _FUNCTION_WORDS, "small")
        shares[language] = sum(
            counts[word] for word in common[:30] if word not in english and word not in _ENGLISH
        )
        if shares[language] > _SPOKEN * counts.total():
            filler.update(common)
    return frozenset(filler), max(shares, key=shares.__getitem__)


def without_pastes(text: str) -> str:
    """A long fenced block is a log or some data, and not its author's words. A short one may be a command."""
    return _FENCED.sub(lambda block: block[0] if len(block[0]) <= _LONGEST_COMMAND else "\n", text)


def without_addresses(text: str) -> str:
    """Links, @mentions, #channels and !commands are no part of a phrase."""
    return _ADDRESS.sub("\n", text)


def phrases_in(text: str, filler: frozenset[str]) -> Iterator[str]:
    for run in _runs(text, filler):
        for start, first in enumerate(run):
            if first.lower() not in _LINKS and _LETTER.search(first):
                for end in range(start, min(start + MAX_WORDS, len(run))):
                    if run[end].lower() not in _LINKS:
                        yield " ".join(run[start : end + 1])


def _runs(text: str, filler: frozenset[str]) -> Iterator[list[str]]:
    run: list[str] = []
    for word in _TOKEN.findall(text):
        bare = word.lower().replace("'", "").replace("’", "")
        if bare in _LINKS or (1 < len(word) <= MAX_WORD_CHARS and bare not in filler):
            run.append(word)
        elif run:
            yield run
            run = []
    yield run
