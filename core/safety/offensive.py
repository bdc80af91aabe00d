"""Whether a text is offensive.

A listed word is in one of four classes:

    always      offensive wherever it stands
    usually     unless the text holds one of its innocent neighbours (`ball cock valve`)
    sometimes   only alone, or with a suggestive neighbour (`nude teens`, but not `nude heels`)
    rarely      only with a suggestive neighbour

No language pays for another's list: `bite` is on the French one, and is ordinary in an English text.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from core.safety.disguises import masked_words, unjoined
from core.safety.statements import find_statement
from core.safety.wordlists import Hit, word_lists
from core.text.folding import fold, identity
from core.text.languages import LATIN, Languages, frequencies
from core.text.phrases import Phrases
from core.text.words import Words, split_humps, words_of

_ORDINARY = 2e-6  # the frequency from which a word is a language's own, and not a rare loan
_IN_LATIN = regex.compile(r"\p{Latin}").match


class Offence(NamedTuple):
    """The rule that a text breaks, and the words that break it."""

    rule: str
    words: str


class Offensive:
    """Judges the texts of one source."""

    def __init__(self, allow: Iterable[str], vouched: Collection[str], sample: Sequence[str]) -> None:
        """`vouched` holds what `vouched_by` gave for the team's own terms. `sample` shows the source's languages."""
        self._lists, self._languages, self._vouched = word_lists(), Languages(sample), frozenset(vouched)
        self._allowed = Phrases(words_of(form(text)) for text in allow for form in (identity, fold))
        self._ordinary = Phrases(words_of(identity(text)) for text in self._lists.ordinary)

    def offence(self, text: str, language: str = "") -> Offence | None:
        return next((one for one in self._offences(text, language) if one.words not in self._vouched), None)

    def clears(self, word: str) -> bool:
        """Whether the word is not listed, joined or disguised."""
        return not (any(self._lists.hits((word,))) or any(masked_words(word))) and unjoined((word,)) == (
            word,
        )

    def warm(self) -> None:
        self._languages.main()
        self.offence("warmingup")

    def _offences(self, text: str, language: str) -> Iterator[Offence]:
        exact, folded = words_of(identity(text)), words_of(fold(text))
        # Accents tell Turkish `sık` from `sik`, so a reading without them counts only for English.
        readings = {unjoined(folded): "joined", folded: "folded", exact: "exact"}
        if not text.islower():
            readings.setdefault(words_of(identity(split_humps(text))), "exact")
        for words, reading in reversed(readings.items()):
            words = _without(self._ordinary, _without(self._allowed, words))
            if statement := find_statement(words):
                yield Offence(*statement)
            hits = [
                hit
                for hit in self._lists.hits(words)
                if (reading == "exact" or hit.listing.language == "en")
                and not self._is_anothers_word(words, hit, language)
            ]
            for hit in hits:
                yield from self._judged(words, hit, hits, is_guess=reading == "joined")
        if not any(self._allowed.spans(exact)):
            yield from (Offence("a disguised word", word) for word in masked_words(fold(text)))

    def _judged(self, words: Words, hit: Hit, hits: list[Hit], *, is_guess: bool) -> Iterator[Offence]:
        neighbours, how_often = self._lists.neighbours, hit.listing.how_often
        word, others = " ".join(words[hit.start : hit.end]), words[: hit.start] + words[hit.end :]
        listed = {words[other.start] for other in hits if not hit.start <= other.start < hit.end} - {word}
        telling = neighbours["explicit"] | neighbours["minors"] | listed
        if how_often == "always":
            yield Offence("a listed word", word)
        condemning = [
            one for one in _next_to(words, hit) if one in neighbours["suggestive"] or one in telling
        ]
        if (neighbours["serious"] | hit.listing.innocent).isdisjoint(others):
            condemning += filter(telling.__contains__, others)
            # `cockburn` may be cut into `cock burn`, so a guess needs more than the word.
            if (how_often == "usually" and not is_guess) or (how_often == "sometimes" and not others):
                yield Offence("a listed word", word)
        for other in condemning:
            rule = "sexual, about minors" if other in neighbours["minors"] else "a word with its neighbour"
            yield Offence(rule, _pair(word, other))

    def _is_anothers_word(self, words: Words, hit: Hit, language: str) -> bool:
        word = words[hit.start]
        if hit.end - hit.start > 1 or not _IN_LATIN(word):
            return False
        language = language.replace("no", "nb") or self._languages.likeliest(words)
        if language == hit.listing.language or language not in LATIN:
            return False
        # Other languages borrow these, so their frequency there proves nothing.
        if hit.listing.language == "en":
            return word in self._lists.homographs.get(language, ())
        is_listed_there = any(one.listing.language == language for one in self._lists.hits((word,)))
        return not is_listed_there and frequencies(language).get(word, 0) >= _ORDINARY


def vouched_by(term: str) -> Iterator[str]:
    """The listed words in one of the team's own terms, alone and with each neighbour that would condemn them."""
    lists, words = word_lists(), words_of(identity(term))
    if hits := list(lists.hits(words)):
        condemning = (
            lists.neighbours["suggestive"] | lists.neighbours["explicit"] | lists.neighbours["minors"]
        )
        others = condemning.intersection(words).union(words[hit.start] for hit in hits)
        for hit in hits:
            yield (word := " ".join(words[hit.start : hit.end]))
            yield from (_pair(word, other) for other in others if other != word)


def _pair(word: str, neighbour: str) -> str:
    return f"{word} + {neighbour}"


def _next_to(words: Words, hit: Hit) -> list[str]:
    skipped = word_lists().neighbours["skipped"]
    before = [word for word in words[: hit.start] if word not in skipped]
    after = [word for word in words[hit.end :] if word not in skipped]
    return before[-1:] + after[:1]


def _without(phrases: Phrases, words: Words) -> Words:
    """Each word of those phrases becomes a blank, which still keeps its neighbours apart."""
    covered = {at for start, end in phrases.spans(words) for at in range(start, end)}
    return tuple("_" if at in covered else word for at, word in enumerate(words)) if covered else words
