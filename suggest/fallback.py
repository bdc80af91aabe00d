"""The engine's part in a search: the entries beyond `table_budget`, and the words beyond the vocabulary."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from math import inf
from operator import itemgetter
from typing import NamedTuple

from msgspec.structs import replace
from rapidfuzz.distance import OSA

from core.index.filters import meets
from core.index.keys import text_key
from core.ledger.identity import languages_of, split
from core.rows.row import Row
from core.text.folding import fold, identity
from core.text.terms import Term
from core.text.words import words_of
from suggest.overlays import Overlays
from suggest.profile import PROFILE
from suggest.progress import Progress
from suggest.query import Query
from suggest.questions import FIELDS, FUZZY_SIZE, Option, Question
from suggest.score import Candidate, Costs, Suggestion, scored, total
from suggest.stages import typed_in_other_layouts
from typo.choices import Choice
from typo.costs import SPELLING, word_budget
from typo.slips import slip_cost

Answers = Mapping[Question, Sequence[Option]]

_SPARES = 6
_SIZE_IF_THINNED = 200  # The engine knows nothing of blocks, changes and filters.
_SHORTEST_FUZZY = 4


class _Purpose(NamedTuple):
    """What a question is asked for."""

    locale: str
    scale: float
    costs: Costs
    text: str  # folded
    guess: str = ""  # the match of its answers, if the text is not the typed one


class Fallback:
    """What to ask the engine once the files have been searched, and the suggestions in its answers."""

    def __init__(self, overlays: Overlays, query: Query, so_far: Progress) -> None:
        self._overlays, self._query, self._so_far = overlays, query, so_far
        self.questions: dict[Question, _Purpose] = {}
        manifest = overlays.reader.manifest
        parts = [((), manifest.public), *([(query.scopes, manifest.private)] if query.scopes else [])]
        # Each has the scopes to ask for, and a popularity that no entry beyond its files exceeds.
        self._lacking = {scopes: part.beyond for scopes, part in parts if not part.is_complete}
        self._ask(so_far.typed.folded)
        for text, cost in islice(self._with_synonyms(), PROFILE.unchecked_rewrites * bool(self._lacking)):
            self._ask(text, (("no completion", so_far.sight.order.no_completion), ("synonym", cost)))
        if so_far.may_guess and self._lacking:
            for text, costs, guess in self._unchecked_rewrites():
                self._ask(text, (*so_far.guess_costs, *costs), guess)
        if so_far.may_guess and so_far.is_lost:
            self._ask_fuzzily()

    def found_in(self, answers: Answers) -> tuple[list[Suggestion], list[Suggestion]]:
        """The matches, and the guesses."""
        matches: list[Suggestion] = []
        guesses: list[Suggestion] = []
        for question, options in answers.items():
            purpose = self.questions[question]
            for option in options:
                if self._may_show(option, question) and (found := self._candidate(option, question)):
                    (guesses if purpose.guess else matches).append(found)
        return matches, guesses

    def _ask(self, text: str, costs: Costs = (), guess: str = "") -> None:
        overlays, so_far = self._overlays, self._so_far
        is_thinned = (
            self._query.filters
            or overlays.rules.boosts
            or overlays.changes
            or overlays.rules.blocks
            or overlays.rules.exact
        )
        size = _SIZE_IF_THINNED if is_thinned else so_far.size + _SPARES
        shown = so_far.matches.hits[: self._query.size]
        # The first place does not go by score, so the engine may have a better one unless the files settle it.
        has_first = so_far.completion and so_far.completion.is_own_start and so_far.typed.accented == text
        to_beat = shown[-1].score if has_first and len(shown) == self._query.size and not guess else -inf
        for scopes, beyond in self._lacking.items():
            for locale, scale, of_locale in so_far.sight.lists(self._query.locales):
                if overlays.rules.boosts or beyond + scale - total(of_locale) >= to_beat:
                    for field in FIELDS:
                        question = Question(field, text_key(locale, text), size, scopes=scopes)
                        self.questions.setdefault(
                            question, _Purpose(locale, scale, of_locale + costs, text, guess)
                        )

    def _with_synonyms(self) -> Iterator[tuple[str, float]]:
        """The typed text with one synonym in it, and what that costs."""
        so_far, columns = self._so_far, self._so_far.sight.columns
        if not (so_far.terms and columns.synonyms):
            return
        as_typed = so_far.as_typed.columns
        for some in (as_typed, *columns.joined(so_far.terms, as_typed)):
            texts = [one.term.text + one.term.gap for one in some]
            for at, column in enumerate(some):
                is_new = some is as_typed or column not in as_typed
                for one in (one for one in column.choices if is_new and one.mended):
                    gap = column.term.gap
                    yield "".join([*texts[:at], one.term.text + gap, *texts[at + 1 :]]), one.cost

    def _unchecked_rewrites(self) -> Iterator[tuple[str, Costs, str]]:
        """The likeliest texts by their words alone, each with its costs and its match."""
        so_far = self._so_far
        beam: list[tuple[float, str, tuple[Choice, ...]]] = [(0.0, so_far.typed.lead, ())]
        top = so_far.sight.columns.speller.vocabulary.top
        for at, term in enumerate(so_far.terms):
            longer = [
                (
                    promise - one.cost - (top - one.popularity) * bool(one.cost),
                    text + one.term.text + one.term.gap,
                    (*taken, one),
                )
                for one in self._choices(at, term)
                for promise, text, taken in beam
            ]
            beam = heapq.nlargest(PROFILE.unchecked_rewrites, longer, key=itemgetter(0))
        for _, text, taken in beam:
            costs = tuple((one.liberty, one.cost) for one in taken if one.cost)
            if 0 < total(costs) <= SPELLING.text_budget:
                yield text, costs, "typo" if "typo" in dict(costs) else "abbreviation"
        for other in typed_in_other_layouts(so_far, is_for_the_engine=True) if so_far.is_lost else ():
            yield other.folded, (("layout", PROFILE.layout),), "layout"

    def _choices(self, at: int, term: Term) -> list[Choice]:
        speller = self._so_far.sight.columns.speller
        if at not in self._so_far.suspects:
            return [Choice(term)]
        corrected = self._so_far.corrected[at]
        choices = [one for one in corrected.choices if one.liberty == "typo"]
        if term.is_one_word and not term.is_open:
            words = speller.vocabulary.completions(term.text, PROFILE.unchecked_rewrites)
            choices += (
                Choice(term.replaced(word), SPELLING.abbreviation, "abbreviation", p) for p, word in words
            )
        return choices if speller.is_unknown(term) else [Choice(term), *choices]

    def _ask_fuzzily(self) -> None:
        """For the words that no vocabulary here knows."""
        so_far, reader, folded = self._so_far, self._overlays.reader, self._so_far.typed.folded
        if len(folded) < _SHORTEST_FUZZY or not so_far.sight.columns.speller.is_on:
            return
        # So many characters are taken to be right.
        sound = folded.find(so_far.terms[so_far.suspects[0]].text) if so_far.suspects else 0
        edits = 1 if len(folded) - sound < 6 else 2
        # Two edits that may touch the very first letter take the engine ten times as long.
        fixed = len(text_key("", "")) + max(sound, edits - 1, len(folded) - PROFILE.fuzzy_chars)
        asked = [scopes for scopes in self._lacking if scopes]
        if so_far.suspects and not reader.has_every_word and (() in self._lacking or not so_far.guesses.hits):
            asked.append(())
        for scopes in asked:
            for field in FIELDS:
                question = Question(field, text_key("", folded), FUZZY_SIZE, edits, fixed, scopes)
                self.questions[question] = _Purpose("", 0.0, so_far.guess_costs, folded, "typo")

    def _may_show(self, option: Option, question: Question) -> bool:
        entry, overlays = option.entry, self._overlays
        meets_filters = meets(entry, self._query.filters)
        is_current = not overlays.changes or self._is_unchanged(option, question)
        return meets_filters and is_current and not overlays.rules.blocks_entry(entry.text, entry.aliases)

    def _is_unchanged(self, option: Option, question: Question) -> bool:
        """The engine does not say which of the caller's scopes has the entry, so it must be unchanged in all."""
        changes, manifest = self._overlays.changes, self._overlays.reader.manifest
        if not (changes.withdrawals or option.entry.id in changes.ledger.rows):
            return True
        built = Row.of(
            option.entry, self.questions[question].locale, option.is_counted, manifest.rows_written_at
        )
        rows = [built._replace(scope=scope) for scope in question.scopes or [""]]
        own = changes.ledger.under(built.id)
        if any(changes.withdrawals.left_of(row) != [row] for row in rows):
            return False
        # An entry of the global list stays while any of its languages does.
        named = {change.language for change in own if split(rows, replace(change, language=None))[0]}
        is_in_doubt = None in named or option.is_counted or not (built.languages or built.locale)
        return not named or not (is_in_doubt or languages_of(built, rows) <= named)

    def _candidate(self, option: Option, question: Question) -> Candidate | None:
        """None if the entry only seems to match."""
        _, scale, costs, text, guess = self.questions[question]
        entry, order, typed = option.entry, self._so_far.sight.order, self._so_far.typed
        costs += self._overlays.boosts.costs_of(entry)
        if question.field == "inner":
            before = ("guess inside", order.guess_inside) if guess else ("no completion", order.no_completion)
            costs += (before, ("inner", order.inner))
        elif not guess and f"{fold(entry.text)} " == text:
            costs += (("nothing more", PROFILE.nothing_more),)
        if not guess and typed.accented != text and not f"{identity(entry.text)} ".startswith(typed.accented):
            costs += (("other accents", PROFILE.other_accents),)
        if question.edits:
            if not ((meant := _likeliest_start(text, option.key)) and self._keeps_sound_words(meant[0])):
                return None
            return scored(
                entry, guess, entry.popularity, (*costs, ("typo", meant[1])), meant[0], "engine fuzzy"
            )
        is_key_whole = question.key.endswith(text)
        if not (is_key_whole or text in f"{fold(entry.text)} "):
            return None
        return scored(
            entry,
            guess or (question.field if text == typed.folded else "words"),
            entry.popularity + scale,
            costs,
            text,
            "engine",
        )

    def _keeps_sound_words(self, meant: str) -> bool:
        """The engine's fuzzy matching would change a word of the language as readily as any other."""
        speller, words = self._so_far.sight.columns.speller, words_of(meant)
        sound = (term for term in self._so_far.terms if speller.is_real(term) or not speller.may_change(term))
        return all(any(word.startswith(term.words[0]) for word in words) for term in sound)


def _likeliest_start(folded: str, key: str) -> tuple[str, float] | None:
    """The start of a fuzzy match's key that the typed text may have been meant as, and the cost of that slip."""
    text = key.partition("|")[2]
    starts = (text[:length] for length in range(max(len(folded) - 2, 1), len(folded) + 3))
    shared = max(
        len(folded) - PROFILE.fuzzy_chars - 1, 0
    )  # No edit lies there, and `slip_cost` is for words.
    for cost, start in sorted(
        (slip_cost(folded[shared:], one[shared:]), one) for one in starts if OSA.distance(folded, one) <= 2
    ):
        if 0 < cost <= word_budget(len(folded), is_lone=True) and _numbers(start) == _numbers(folded):
            return start, cost + PROFILE.spelling.unfinished
    return None


def _numbers(folded: str) -> list[str]:
    return [word for word in words_of(folded) if any(map(str.isdigit, word))]
