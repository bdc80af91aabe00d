"""A collection's synonyms. They are kept as lines in Solr's format, whatever file they came from."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from core.errors import ForetypeError
from core.limits import MAX_QUERY_CHARS
from core.lists import read_list
from core.text.terms import terms_of
from core.text.words import Words

MAX_PHRASES = 200  # in one line

_ARROW = re.compile(r"(?<!\\)=>")
_PHRASE = re.compile(r"(?:\\.|[^,;\t])+")
_ESCAPE = re.compile(r"\\(.)")
_REMARK = re.compile(r"\s#\s.*|\|\d*\.?\d+(?=\s*(?:,|$))")  # a comment, or Solr's weight of a synonym
_IS_ANOTHER_FORMAT = re.compile(r's\(\d+,|"?objectID"?,').match
_WRAPPERS = ("synonyms", "synonyms_set", "hits", "items", "synonymMappings", "managedMap")
_NEEDS_ESCAPE = re.compile(r"[,;\t=\\]|^#")


class Synonyms:
    """Which phrases people type for which. Spaces and punctuation do not count: `wi-fi` is `wifi`."""

    def __init__(self, lines: Iterable[str] = ()) -> None:
        """`a, b, c` makes each find the others. `a => b` makes typing `a` find `b` only."""
        self._meanings: dict[str, list[Words]] = defaultdict(list)
        self.typed_words: set[str] = set()
        self.longest = 0  # of the typed phrases, in words
        for typed, meant in map(sides_of, lines):
            held = list(map(_words, meant))
            for words in map(_words, typed):
                self._meanings["".join(words)] += (other for other in held if other != words)
                self.typed_words.update(words)
                self.longest = max(self.longest, len(words))
        self._phrases = sorted(self._meanings)

    def __bool__(self) -> bool:
        return bool(self._phrases)

    def phrases(self, words: Words, longer: int) -> list[str]:
        """The phrase that these words make, if there is one, and so many that they start."""
        start = "".join(words)
        at = bisect_left(self._phrases, start)
        found = self._phrases[at : at + longer + 1]
        return [one for one in found if one == start or (longer and one.startswith(start))]

    def meanings(self, phrase: str) -> list[Words]:
        return self._meanings[phrase]


def sides_of(line: str) -> tuple[list[str], list[str]]:
    """The phrases that people type, and those that they then find."""
    typed, *meant = (
        [phrase for one in _PHRASE.findall(side) if _words(phrase := _ESCAPE.sub(r"\1", one).strip(' "'))]
        for side in _ARROW.split(_REMARK.sub("", line), 1)
    )
    return typed, meant[0] if meant else typed


def read_synonyms(path: Path) -> list[str]:
    """From a file for Solr or Elasticsearch, or from the JSON of Algolia, Elasticsearch, Meilisearch or Typesense."""
    lines = [line for line in read_list(path) if not line.startswith("#")]
    if lines and _IS_ANOTHER_FORMAT(lines[0]):
        raise ForetypeError(
            f"{path} has WordNet's facts or Algolia's CSV. Give the synonyms as JSON, or in lines."
        )
    if lines and (path.suffix.lower() in (".json", ".jsonl") or lines[0].startswith(("[", "{"))):
        try:
            lines = list(_lines_in(msgspec.json.Decoder().decode_lines("\n".join(lines))))
        except (ValueError, TypeError, KeyError, RecursionError):
            raise ForetypeError(
                f'{path} is not JSON that holds synonyms. Write it like [["sofa", "couch"]], or as lines like '
                "`sofa, couch`."
            ) from None
    try:
        return list(map(checked_line, lines))
    except ForetypeError as error:
        raise ForetypeError(f"{path}: {error}") from None


def checked_line(line: str) -> str:
    typed, meant = sides_of(line)
    if not (typed and meant) or (typed is meant and len(typed) < 2):
        raise ForetypeError(f"{line[:200]!r} has no synonym. Write a line like `nyc, new york`.")
    if max(len(typed), len(meant)) > MAX_PHRASES or max(map(len, typed + meant)) > MAX_QUERY_CHARS:
        raise ForetypeError(
            f"{line[:40]!r} has over {MAX_PHRASES} synonyms, or one of over {MAX_QUERY_CHARS} characters."
        )
    if "\n" in line:
        raise ForetypeError(f"{line[:40]!r} has a line break. Give each line of synonyms by itself.")
    return line


def _lines_in(value: Any) -> Iterator[str]:
    match value:
        case {"type": str(kind)} if kind.lower() == "placeholder":  # Algolia's, which are no synonyms
            return
        case (
            {"input": str(typed), "synonyms": [*meant]}
            | {"root": str(typed), "synonyms": [*meant]}
            | {"word": str(typed), "corrections": [*meant]}
        ) if typed:
            yield f"{_listed([typed])} => {_listed(meant)}"
        case {"synonyms": str(line)}:
            yield line
        case dict() if wrappers := [key for key in _WRAPPERS if _is_a_wrapper(key, value.get(key))]:
            yield from _lines_in(value[wrappers[0]])
        case dict():  # Each key goes with each of its values, but those need not go with each other.
            for key, others in value.items():
                yield from (_listed([key, one]) for one in (others if isinstance(others, list) else [others]))
        case [str(), *_] if not all(len(sides_of(one)[0]) > 1 or "=>" in one for one in value):
            yield _listed(value)
        case list():
            for one in value:
                yield from [one] if isinstance(one, str) else _lines_in(one)
        case _:
            raise TypeError


def _is_a_wrapper(key: str, inner: Any) -> bool:
    """`items` and `hits` may be words that have synonyms."""
    is_words = isinstance(inner, list) and any(isinstance(one, str) for one in inner)
    return isinstance(inner, dict | list) and (key == "synonyms" or not is_words)


def _listed(phrases: Iterable[str]) -> str:
    return ", ".join(_NEEDS_ESCAPE.sub(r"\\\g<0>", phrase) for phrase in phrases)


def _words(phrase: str) -> Words:
    return tuple(word for term in terms_of(phrase)[1] for word in term.words)
