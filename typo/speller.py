"""Which typed words look wrong, and what they may have been meant as."""

import heapq
import re
from collections.abc import Container
from math import inf

from msgspec.structs import replace

from core.index.spelling import SHORTEST_START
from core.text.terms import Term
from core.text.words import Words, is_unspaced
from typo.choices import Choice
from typo.costs import SPELLING, word_budget
from typo.slips import Near
from typo.vocabulary import Vocabulary

_SPLITS = 3
_SHORTEST_BESIDE_A_NUMBER = 5  # Shorter letters there are a model's name or a unit.
_SHORTEST_WITHOUT_ENDING = 4
_STRAY_DIGIT = re.compile(r"[^\W\d]*\d[^\W\d]+").fullmatch  # The digits lie just above the letters.


class Speller:
    """Offers the corrections that one vocabulary allows."""

    def __init__(
        self, vocabulary: Vocabulary, never_corrected: Container[str] = (), *, is_on: bool = True
    ) -> None:
        self.vocabulary, self._dictionary = vocabulary, vocabulary.dictionary
        self._never_corrected, self.is_on = never_corrected, is_on

    def may_change(self, term: Term) -> bool:
        return self.is_on and not any(word in self._never_corrected for word in term.words)

    def is_real(self, term: Term) -> bool:
        return self._dictionary.has(self._correctable(term)[0])

    def is_common(self, term: Term) -> bool:
        return self._dictionary.is_common(self._correctable(term)[0])

    def is_content_word(self, term: Term) -> bool:
        """Whether it says what a text is about, which a number, a unit or a stop word does not."""
        is_long = sum(len(word) for word in term.words if not word.isdigit()) >= SHORTEST_START
        return (
            is_long or is_unspaced(term.text) is not None
        ) and term.text not in self._dictionary.stop_words

    def is_unknown(self, term: Term) -> bool:
        word, is_open = self._correctable(term)
        return bool(word) and self.vocabulary.popularity(word, is_open=is_open) is None

    def is_doubted(self, term: Term) -> bool:
        word, is_open = self._correctable(term)
        return bool(word) and self.vocabulary.is_doubted(word, is_open=is_open)

    def corrections(
        self, term: Term, *, is_lone: bool, is_doubted: bool = False, most: float = inf
    ) -> list[Choice]:
        """Other spellings of its word, for `most` at most. `is_lone` says that no other word bears them out."""
        typed, is_open = self._correctable(term)
        if not typed:
            return []
        is_real, is_common = self._dictionary.has(typed), self._dictionary.is_common(typed)
        is_lone = is_lone and (is_real or not is_doubted)  # The collection itself may bear a correction out.
        budget = min(word_budget(len(typed), is_lone=is_lone), most)
        if is_real:
            budget = min(budget, (SPELLING.common_budgets if is_common else SPELLING.rare_budgets)[is_lone])
        if not budget:
            return []
        shortest_start = SPELLING.shortest_lone_start if is_lone else SHORTEST_START
        has_starts = is_open and len(typed) >= shortest_start and not (is_common or (is_real and is_lone))
        near = self._without_ending(typed, budget) | self.vocabulary.near(typed, budget, is_open=has_starts)
        likeliest = sorted(
            (cost - popularity, *key, cost, popularity) for key, (cost, popularity) in near.items()
        )
        words = [one for one in likeliest if not one[2]][: SPELLING.choices_per_word]
        start_budget = SPELLING.lone_start_budget if is_lone else budget
        starts = [one for one in likeliest if one[2] and one[3] <= start_budget][: SPELLING.starts_per_word]
        choices = [
            Choice(
                _mended(term, typed, text, is_start),
                cost + is_start * SPELLING.unfinished,
                "typo",
                popularity,
            )
            for _, text, is_start, cost, popularity in words + starts
        ]
        if term.is_one_word and not (is_doubted or is_real):
            choices += (one for one in self._splits(term) if one.cost <= min(budget + SPELLING.space, most))
        elif _STRAY_DIGIT(term.text) and most >= (cost := SPELLING.slip + SPELLING.extra_letter):
            letters = "".join(filter(str.isalpha, term.words))
            choices.append(Choice(term.replaced(letters, is_open=term.is_open), cost, "typo"))
        return choices

    def moved_spaces(self, term: Term, following: Term) -> list[Choice]:
        """For both terms together. A space may have come a letter early or late, or inside a misspelled word."""
        are_words = term.is_one_word and following.is_one_word and term.gap == " "
        if following.is_open and len(following.text) < SHORTEST_START and self.is_common(term):
            return []  # It is a word, and the start of the next.
        if not (are_words and self._correctable(term)[0] and self.may_change(following)):
            return []
        most = SPELLING.common_budgets[0] if self.is_common(term) and self.is_common(following) else inf
        text = term.text + following.text
        joined = replace(following, words=(text,), text=text, spelling="")
        return [
            replace(one, cost=one.cost + SPELLING.form)
            for one in self.corrections(joined, is_lone=True, most=most)
            if one.term.words[0] != term.text
        ]

    def _correctable(self, term: Term) -> tuple[str, bool]:
        """Which of its words may be misspelled, if any, and whether that is unfinished. A number never is."""
        word, shortest = (
            (term.text, 1) if term.is_one_word else (max(term.words, key=len), _SHORTEST_BESIDE_A_NUMBER)
        )
        # A collection may lack `the` and `not`, but whoever types them means them.
        is_a_word = (term.is_one_word or word.isalpha()) and word not in self._dictionary.stop_words
        if is_a_word and shortest <= len(word) <= SPELLING.max_word_chars and self.may_change(term):
            return word, term.is_open and word == term.words[-1]
        return "", False

    def _without_ending(self, typed: str, budget: float) -> Near:
        """The words that make up over half of the typed one, from its start."""
        lengths = range(max(len(typed) // 2 + 1, _SHORTEST_WITHOUT_ENDING), len(typed) - 1)
        words = self.vocabulary.words_starting(typed) if SPELLING.wrong_ending <= budget else {}
        return {(typed[:n], False): (SPELLING.wrong_ending, words[n]) for n in lengths if n in words}

    def _splits(self, term: Term) -> list[Choice]:
        """The likeliest ways to put missing spaces back into its word."""
        typed, vocabulary = term.text, self.vocabulary
        # For each place in the word: the ways to get there, each as its popularity less its cost, and its words.
        best: dict[int, list[tuple[float, Words]]] = {0: [(vocabulary.top + SPELLING.space, ())]}
        for start in range(len(typed)):
            if heads := sorted(best.get(start, ()), reverse=True)[:_SPLITS]:
                rest = typed[start:]
                found = vocabulary.words_starting(rest)
                may_go_on = term.is_open and len(rest) >= SHORTEST_START
                if may_go_on and (popularity := vocabulary.popularity(rest, is_open=True)) is not None:
                    found[len(rest)] = popularity
                for length, popularity in found.items():
                    step = popularity - vocabulary.top - SPELLING.space
                    longer = [(score + step, (*words, rest[:length])) for score, words in heads]
                    best.setdefault(start + length, []).extend(longer)
        splits = heapq.nlargest(_SPLITS, (one for one in best.get(len(typed), ()) if len(one[1]) > 1))
        return [
            Choice(
                term.replaced(*words, is_open=term.is_open),
                cost := SPELLING.space * (len(words) - 1),
                "typo",
                score + cost,
            )
            for score, words in splits
        ]


def _mended(term: Term, typed: str, meant: str, is_start: bool) -> Term:
    """The term with another word in the place of one."""
    if len(term.words) == 1:
        return term.replaced(meant, is_open=is_start)
    at = term.words.index(typed)
    words = (*term.words[:at], meant, *term.words[at + 1 :])
    is_open = is_start if at == len(words) - 1 else term.is_open
    return Term(words, term.text.replace(typed, meant, 1), term.gap or ("" if is_open else " "), is_open)
