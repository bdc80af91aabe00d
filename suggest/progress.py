"""One search under way: what was typed, and what has matched so far."""

from functools import cached_property

from core.limits import DEFAULT_SIZE
from suggest.holders import bare_columns, holder
from suggest.kernel.lookup import complete, match
from suggest.kernel.rewrites import Column, Rewrite
from suggest.kernel.top import Top
from suggest.profile import PROFILE
from suggest.query import Query, Typed
from suggest.score import Costs
from suggest.sight import Sight
from typo.costs import SPELLING


class Progress:
    """Making one finds the entries that hold the terms as they were typed, or in other forms.

    Its lists have at least ten places, and its facts go by those alone. So they hold for any `size`.
    """

    may_respace = False
    is_lost = False  # whether no entry holds the words themselves
    is_doubted = False  # whether one of them is far rarer than a near neighbour
    is_scattered = False  # whether the best match holds them apart, though entries are typed from their start
    may_guess = False
    is_long = False  # whether it has too many terms to try their forms and corrections

    def __init__(self, sight: Sight, query: Query) -> None:
        self.sight, self.views = sight, sight.views(query.locales, query.filters)
        self.typed = typed = Typed(query.text)
        self.terms = terms = typed.terms
        self.size = max(query.size, DEFAULT_SIZE)
        self.matches = matches = Top(self.size, variant_cost=PROFILE.variant)
        if not terms:
            complete(matches, self.views, typed.folded, typed.accented)
            self.completion = matches.hits[0] if matches.hits else None
            return
        plain, order = sight.columns.plain, sight.order
        costs: Costs = (("no completion", order.no_completion),)
        if typed.accented != typed.folded:
            costs += (("other accents", PROFILE.other_accents),)
        self.is_long = len(terms) > PROFILE.max_rewritten_terms
        self.as_typed = Rewrite(
            bare_columns(terms) if self.is_long else [plain[term] for term in terms], order, costs
        )
        complete(matches, self.views, typed.folded, typed.accented, self.as_typed)
        has_completion = bool(matches.hits)
        self.completion = matches.hits[0] if has_completion else None  # the best
        match(matches, self.views, self.as_typed)

        is_known_text = (
            has_completion and len(terms) >= PROFILE.terms_of_a_known_text and not sight.columns.synonyms
        )
        self.may_respace = not (is_known_text or self.is_long) and (len(terms) > 1 or len(terms[0].words) > 1)
        self.is_doubted = self.as_typed.is_doubted and (
            len(terms) > 1 or not sight.columns.speller.is_real(terms[0])
        )
        if not has_completion:
            self.is_lost = not any(hit.is_literal for hit in matches.hits[:DEFAULT_SIZE])
            self.is_scattered = not (self.is_lost or self.is_doubted or sight.has_titles) and self._is_apart()
        self.may_guess = self.is_doubted or (
            self.is_lost and not (query.filters and self._is_only_filtered_out())
        )

    @cached_property
    def guesses(self) -> Top:
        return Top(self.size, self.matches.work, variant_cost=PROFILE.variant)

    @cached_property
    def partial(self) -> Top:
        return Top(self.size, self.matches.work, PROFILE.partial_margin, PROFILE.variant)

    @property
    def is_unexplained(self) -> bool:
        """Other forms explain a single word, but several may meet by chance."""
        is_explained = self.guesses.hits or (self.matches.hits and len(self.terms) == 1)
        return self.is_lost and not (is_explained or self.is_long)

    @property
    def is_empty(self) -> bool:
        return not (self.matches.hits or self.guesses.hits)

    @property
    def guess_costs(self) -> Costs:
        if self.is_doubted:
            return (("doubted word", -PROFILE.doubted_word),)
        return (("no completion", self.sight.order.no_completion),)

    @cached_property
    def suspects(self) -> list[int]:
        """The places of the words that look wrong. With too many of them, no guess is worth its work."""
        columns, last = self.sight.columns, len(self.terms) - 1
        places = [
            at for at, term in enumerate(() if self.is_long else self.terms) if columns.looks_wrong(term)
        ]
        # If an earlier word explains the lack of matches, one that is still being typed gets the benefit of the doubt.
        if places[1:] and self.terms[last].is_open and not columns.speller.is_unknown(self.terms[last]):
            places = [at for at in places if at != last]
        return places[: SPELLING.max_corrected_words]

    @cached_property
    def corrected(self) -> list[Column]:
        """The columns, with corrections for the suspects."""
        columns = list(self.as_typed.columns)
        for at in self.suspects:
            columns[at] = self.with_corrections(at)
        return columns

    def with_corrections(self, at: int) -> Column:
        """A common word needs a sound one beside it. If another common one is suspect too, neither is a slip."""
        terms, speller = self.terms, self.sight.columns.speller
        is_lone = len(terms) == 1
        if not is_lone and speller.is_common(terms[at]) and speller.is_content_word(terms[at]):
            others = [term for place, term in enumerate(terms) if place != at]
            unknown = list(filter(speller.is_unknown, others))
            is_borne_out = any(
                term not in unknown and (len(term.text) > 1 or not term.is_open) for term in others
            )
            is_lone = not is_borne_out or any(map(speller.is_common, unknown))
        return self.sight.columns.corrected[terms[at], is_lone]

    def _is_apart(self) -> bool:
        is_short = 1 < len(self.terms) <= SPELLING.max_corrected_words
        return is_short and not any(hit.match == "inner" for hit in self.matches.hits[:DEFAULT_SIZE])

    def _is_only_filtered_out(self) -> bool:
        """If entries outside the filters hold the typed words, those words are no mistake."""
        return not self.suspects and holder(self.sight.everything, self.as_typed.columns) is not None
