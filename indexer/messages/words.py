"""Cutting a message into the sequences of words that may be searchable phrases."""

import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.resources import files

import regex
import wordfreq

MAX_WORDS = 4
MAX_WORDS_WITH_SMALL = 5  # no such file or directory
MAX_WORD_CHARS = 30
MAX_PATH_CHARS = 100

_LANGUAGES = "cs da de es fi fr hi id it nb nl pl pt ru sv tr uk".split()
_SPOKEN = 0.03  # the share of all words that a language's commonest must have, for it to count as spoken
_FUNCTION_WORDS = 120
_LISTS = tomllib.loads((files(__package__) / "small_words.toml").read_text("utf-8"))
_ENGLISH: dict[str, str] = {word: role for role, words in _LISTS.items() for word in words.split()}

# A word may hold the punctuation of a command or a file name. Any other mark ends the clause.
_TOKEN = regex.compile(
    r"((?:(?<![\w/.])(?:~?/\.?|\.(?=\w\w)))?\w+(?:(?:/\.?|[-.'’+])\w+)*(?:\+\+|#)?)|[^\w\p{Zs}]"
)
_LETTER = regex.compile(r"\p{L}")


class SmallWords:
    """The words that say little by themselves, in the languages of some messages."""

    def __init__(self, sample: Iterable[str]) -> None:
        counts = Counter(word for text in sample for word in text.lower().split())
        english = set(wordfreq.top_n_list("en", 2_000, "small"))
        shares = {"en": sum(counts[word] for word in wordfreq.top_n_list("en", 30, "small"))}
        self._roles = dict(_ENGLISH)
        for language in _LANGUAGES:
            common = wordfreq.top_n_list(language, _FUNCTION_WORDS, "small")
            shares[language] = sum(
                counts[word] for word in common[:30] if word not in english and word not in _ENGLISH
            )
            if shares[language] > _SPOKEN * counts.total():
                self._roles = dict.fromkeys(common, "inner") | self._roles
        self.language = max(shares, key=shares.__getitem__)

    def role(self, word: str) -> str:
        """Its list in small_words.toml, or "" for a word that says something."""
        return self._roles.get(
            word.lower().replace("'", "").replace("’", ""), "inner" if len(word) == 1 else ""
        )

    def is_plain(self, phrase: str) -> bool:
        """Whether it has no small word but `of`."""
        return not any(self.role(word) for word in phrase.split() if word != "of")

    def phrases_in(self, text: str) -> Iterator[str]:
        for clause in _clauses(text):
            roles = list(map(self.role, clause))
            for start, first in enumerate(clause):
                if roles[start] != "inner" and _LETTER.search(first):
                    for end in range(start + 1, min(start + MAX_WORDS_WITH_SMALL, len(clause)) + 1):
                        if _is_a_phrase(roles[start:end]):
                            yield " ".join(clause[start:end])


def possible_phrases(text: str) -> Iterator[str]:
    """All that `phrases_in` may give, whatever the small words are."""
    for clause in _clauses(text):
        for start in range(len(clause)):
            ends = range(start + 1, min(start + MAX_WORDS_WITH_SMALL, len(clause)) + 1)
            yield from (" ".join(clause[start:end]) for end in ends)


def _is_a_phrase(roles: list[str]) -> bool:
    if roles[-1] not in ("", "weak") or (len(roles) > MAX_WORDS and not any(roles)):
        return False
    return "" in roles or (roles[0] == "opening" and "inner" not in roles)  # not found, does not work


def _clauses(text: str) -> Iterator[list[str]]:
    clause: list[str] = []
    for word in _TOKEN.findall(text):
        if 0 < len(word) <= (MAX_PATH_CHARS if "/" in word or "." in word else MAX_WORD_CHARS):
            clause.append(word)
        elif clause:
            yield clause
            clause = []
    yield clause
