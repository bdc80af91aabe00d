"""One keystroke against one version. Dearer candidates are sought only while the list is short or a word is doubted."""

from collections.abc import Mapping, Sequence
from functools import partial

from core.index.shortlist import Shortlist
from core.text.folding import fold
from core.text.words import words_of
from suggest import candidates, fallback, guesses, slots
from suggest.candidates import Subquery
from suggest.composed import with_composed
from suggest.guesses import Reach
from suggest.overlays import Overlays
from suggest.partial import add_partial_matches
from suggest.profile import PROFILE
from suggest.query import Query, Typed
from suggest.questions import Option, Question
from suggest.score import NO_COMPLETION, Candidate, Pool
from suggest.stock import is_stocked, searched
from suggest.validity import Validity, validity_of
from suggest.views import View

Answers = Mapping[Question, Sequence[Option]]


class Search:
    """Making one finds all that the version's files can tell. If `questions` remain, the engine has more.

    `finish` then gives the list, with the engine's answers or without.
    """

    def __init__(self, overlays: Overlays, query: Query) -> None:
        self._reader, self._overlays, self._query = overlays.reader, overlays, query
        self._typed, self._size = Typed(query.text), query.size
        self._views = overlays.views(query)
        self._global_views = (
            [view for view in self._views if not view.locale] if query.locales else self._views
        )
        self._matches = Pool()  # the entries that hold the typed words themselves
        self._forms, self._guesses = Pool(), Pool()
        self.questions: dict[Question, fallback.Purpose] = {}
        self._doubted: list[str] = []
        self._find()

    def _find(self) -> None:
        for view in self._views:
            candidates.add_completions(self._matches, view, self._typed, self._size)
        is_known_text = False
        if len(self._matches) < self._size:
            is_known_text = self._is_known_text(self._matches)
            self._match_words()
        elif self._overlays.changes and self._matches.floor(self._size) < self._reader.manifest.public.floor:
            # An entry that was put may rank below those that only the engine holds.
            self._ask_beyond_the_table(Subquery(self._typed.terms, self._typed.folded))
        self._doubted = self._doubted_words()
        if (self._doubted or not self._matches) and self._typed.terms and not self._is_only_filtered_out():
            self._guess()
        elif len(self._matches) < self._size and not is_known_text and self._typed.terms:
            self._add_rewrites("forms")
        if not self._doubted and self._matches and self._matches.first.match == "words":
            self._correct_scattered_match()

    def finish(self, answers: Answers | None = None, history: Shortlist | None = None) -> list[Candidate]:
        found = slots.fill(self.pool(answers), self._overlays, self._query, self._typed, history)
        return with_composed(found, self._overlays, self._query) if self._reader.manifest.composes else found

    def pool(self, answers: Answers | None) -> Pool:
        if answers:
            for question, options in answers.items():
                self._take_answer(question, options)
            self._doubted = self._doubted_words()
        pool = self._with_guesses() if self._forms or self._guesses else self._matches
        if self._overlays.may_lack_stock and (self._reader.has_every_entry or not self._query.scopes):
            self._drop_unstocked(pool)
        return pool

    def validity(self, shown: Sequence[Candidate]) -> Validity | None:
        """None if the finished list depends on more than its own entries and the puts that could enter it."""
        if self._doubted or self.questions:
            return None
        return validity_of(shown, self._overlays, self._query, self._typed)

    def _drop_unstocked(self, pool: Pool) -> None:
        for key, candidate in list(pool.items()):
            entry = candidate.entry
            is_searched = entry.rank >= 0 and any(entry.rank in searched(view) for view in self._global_views)
            if is_searched and not is_stocked(self._global_views, entry.text):
                del pool[key]

    def _match_words(self) -> None:
        subquery = Subquery(self._typed.terms, self._typed.folded)
        if subquery.terms:
            for view in self._views:
                candidates.add_matches(self._matches, view, subquery, self._size)
        self._ask_beyond_the_table(subquery)

    def _doubted_words(self) -> list[str]:
        """The typed words that are far rarer than a neighbour. An unfinished one is read as it is completed."""
        folded, speller = self._typed.folded, self._reader.speller
        if not (self._matches and (words := words_of(folded))):
            return []
        last, doubted = words[-1], [word for word in words[:-1] if speller.is_doubted(word)]
        if folded.endswith(last):
            doubted += [last] if speller.is_doubted_start(last) else []
            last = _completed(last, fold(self._matches.first.entry.text), words[:-1])
        return [*doubted, last] if speller.is_doubted(last) else doubted

    def _is_only_filtered_out(self) -> bool:
        """If public entries outside the filters hold the typed words, those words are no mistake."""
        if self._matches or not self._query.filters:
            return False
        public, terms = [view for view in self._global_views if not view.scopes], self._typed.terms
        return any(
            not (view.holding(terms) <= view.hidden or guesses.suspects(view, terms)) for view in public
        )

    def _correct_scattered_match(self) -> None:
        """No entry holds the words as typed. That some hold them apart may be chance, and one of the words a slip."""
        public = self._global_views[0]
        for word, subquery in guesses.mended_completions(public, self._typed, public.speller.neighbours):
            self._doubted.append(word)
            self._add_subqueries(self._guesses, public, [subquery])

    def _guess(self) -> None:
        typed, found = self._typed, self._guesses
        for view in self._global_views:  # Most slips need only the prefix table to mend.
            choices_for = partial(view.speller.corrections_if_suspect, is_lone=len(typed.terms) == 1)
            mended = [subquery for _, subquery in guesses.mended_completions(view, typed, choices_for)]
            self._add_subqueries(found, view, mended, only_completions=True)
        if not self._is_known_text(found):
            if len(found) < self._size:
                self._try_all_rewrites()
            elif len(self._matches) < self._size:
                self._add_rewrites("forms")
        if not self._reader.has_every_entry:
            for subquery in guesses.rewritten_blindly(self._views[0], typed, self._reader.manifest.top_word):
                self._ask_beyond_the_table(subquery)
        if not self._matches:
            self.questions.update(
                fallback.fuzzy_questions(self._reader, self._global_views, typed, bool(found))
            )

    def _try_all_rewrites(self) -> None:
        typed, found = self._typed, self._guesses
        if not self._doubted:
            self._try_other_layout()
        # First change only the words that look wrong. If that explains nothing, any word may be, or be left out.
        self._add_rewrites("suspects")
        if not (self._matches or found) and (len(typed.terms) > 1 or not self._forms):
            self._add_rewrites("any word")
            if not self._forms:
                for view in self._global_views:
                    add_partial_matches(found, view, self._global_views, typed, self._size)

    def _try_other_layout(self) -> None:
        for view in self._global_views:
            for subquery in guesses.in_other_layout(view, self._typed):
                self._add_subqueries(self._guesses, view, [subquery])
                self._ask_beyond_the_table(subquery)

    def _add_rewrites(self, reach: Reach) -> None:
        for view in self._global_views:
            if subqueries := guesses.rewritten(view, self._typed, reach, self._matches.ranks):
                self._add_subqueries(self._forms, view, [one for one in subqueries if one.match == "words"])
                self._add_subqueries(self._guesses, view, [one for one in subqueries if one.match != "words"])

    def _add_subqueries(
        self, pool: Pool, global_view: View, subqueries: list[Subquery], *, only_completions: bool = False
    ) -> None:
        """In each list of the view's segment. Completions cost least, so they come first and set the bar."""
        views = [view for view in self._views if view.segment is global_view.segment]
        for add in (candidates.add_rewritten_completions, candidates.add_matches):
            for subquery in subqueries:
                for view in views:
                    if view.locale or candidates.could_enter(pool, view, subquery, self._size):
                        add(pool, view, subquery, self._size)
            if only_completions or self._is_known_text(pool):
                break

    def _is_known_text(self, completions: Pool) -> bool:
        """Whether several terms start some entry. Then looser rewrites of them are not worth their cost."""
        return bool(completions) and len(self._typed.terms) >= PROFILE.terms_of_a_known_text

    def _with_guesses(self) -> Pool:
        """Other forms fill the list up. Guesses push out only the matches that repeat a doubted word."""
        pool = self._matches
        forms = [one for one in self._forms.best() if one.entry.key not in pool]
        rivals = [one for one in self._guesses.best() if one.entry.key not in pool]
        if pool:
            is_strong = rivals and rivals[0].score >= pool.best()[0].loose_score - PROFILE.rival_margin
            rivals = rivals[: int(self._size * PROFILE.rival_share)] if is_strong and self._doubted else []
            forms = forms[: max(self._size - len(pool), 0)]
            if rivals:
                self._demote_doubted(pool)
        for candidate in forms + rivals:
            pool.add(candidate)
        return pool

    def _demote_doubted(self, matches: Pool) -> None:
        for match in matches.values():
            if any(word.startswith(tuple(self._doubted)) for word in words_of(fold(match.entry.text))):
                match.costing("doubted word", PROFILE.doubted_word)
                if match.is_completion:
                    match.costing(*NO_COMPLETION)

    def _ask_beyond_the_table(self, subquery: Subquery) -> None:
        if not self._reader.has_every_entry:
            for question, purpose in fallback.exact_questions(self._overlays, self._query, subquery):
                self.questions.setdefault(question, purpose)

    def _take_answer(self, question: Question, options: Sequence[Option]) -> None:
        view, subquery = self.questions[question]
        pool = self._matches if subquery and not subquery.match else self._guesses
        for option in options:
            if fallback.may_show(option, view, self._overlays, self._query) and (
                candidate := fallback.candidate_of(option, question, view, subquery, self._typed)
            ):
                pool.add(candidate)


def _completed(start: str, folded: str, taken: Sequence[str]) -> str:
    """The first word of a text that starts so, other than those that are taken."""
    # Finding the words of a whole text is slow.
    for piece in [piece for piece in folded.split() if start in piece]:
        for word in words_of(piece):
            if word.startswith(start) and word not in taken:
                return word
    return start
