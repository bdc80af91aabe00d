"""Rewrites of the typed terms: their other forms, their corrections, and the other keyboard layout."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal

from core.index.keys import keys_in_a_row, text_key
from core.index.postings import Bitmap
from core.text.folding import fold
from core.text.terms import Term
from core.text.words import is_unspaced
from suggest.candidates import Subquery
from suggest.profile import PROFILE
from suggest.query import Typed
from suggest.score import NO_COMPLETION
from suggest.views import View
from typo.choices import Choice
from typo.lattice import Column, have_a_holder, possible_holders
from typo.layouts import in_other_layouts
from typo.rewrites import Rewrite, best_rewrites, unchecked_rewrites

# Which words may be corrected: none, those that look wrong, or any.
Reach = Literal["forms", "suspects", "any word"]
# The match that each liberty makes, the gravest first.
_MATCHES = (("left out", "partial"), ("typo", "typo"), ("abbreviation", "abbreviation"), ("form", "words"))


def rewritten(view: View, typed: Typed, reach: Reach, found: Bitmap) -> list[Subquery]:
    """The likeliest subqueries that some entry of the view's segment holds, other than those already `found`."""
    terms, subqueries = typed.terms, []
    # Single letters are no words. Uncut, a run of kana may yet be a reading.
    if (cut := cut_unspaced(view, terms)) != terms and all(len(one.words) > 1 or one in terms for one in cut):
        subqueries.append(
            Subquery(cut, typed.folded, (NO_COMPLETION, ("form", PROFILE.spelling.form)), "words")
        )
        terms = cut
    columns = _columns(view, terms, reach)
    # The beam starts from the entries that hold every term, so that it meets no dead end.
    within = possible_holders(columns, view.accepted) if len(columns) > 1 else view.accepted
    if within is None or (within := within - found):
        for rewrite in best_rewrites(columns, within, view.segment.popularity):
            if not (rewrite.holders and rewrite.holders <= found):
                subqueries.append(subquery_of(typed, rewrite))
    return subqueries


def suspects(view: View, terms: Sequence[Term]) -> list[int]:
    """The places of the words that look wrong."""
    return [at for at, term in enumerate(terms) if view.speller.looks_wrong(term)]


def _columns(view: View, terms: Sequence[Term], reach: Reach) -> list[Column]:
    lattices, places = view.lattices, range(len(terms))
    corrected = [] if reach == "forms" else suspects(view, terms)
    if reach == "any word":
        columns = lattices.columns(terms, corrected)
        corrected += [at for at in places if _others_meet(view, columns, at, 1)]
        moved = [at for at in places[:-1] if _others_meet(view, columns, at, 2)]
        return lattices.joined(terms, lattices.columns(terms, corrected), moved)
    # Once an earlier word explains the lack of matches, one that is still being typed gets the benefit of the doubt.
    if len(corrected) > 1 and terms[-1].is_open and view.speller.is_start(terms[-1].text):
        corrected = [at for at in corrected if at != places[-1]]
    return lattices.joined(terms, lattices.columns(terms, corrected))


def _others_meet(view: View, columns: list[Column], at: int, width: int) -> bool:
    """Whether some entry holds all the terms but those. If none does, correcting those is of no use."""
    return have_a_holder(columns[:at] + columns[at + width :], view.accepted)


def rewritten_blindly(view: View, typed: Typed, top_word: float) -> list[Subquery]:
    """The likeliest corrections by the vocabulary alone, to ask the engine about."""
    speller, options = view.speller, []
    for term in typed.terms:
        is_known = not speller.looks_wrong(term) or speller.vocabulary.popularity(term.text) is not None
        choices = [Choice(term)] if is_known else []
        if speller.looks_wrong(term):
            choices += speller.corrections(term, len(typed.terms) == 1) + (
                [] if term.is_open else speller.expansions(term)
            )
        options.append(choices)
    return [subquery_of(typed, one) for one in unchecked_rewrites(options, top_word)]


def mended_completions(
    view: View, typed: Typed, choices_for: Callable[[Term], Iterable[Choice]]
) -> Iterator[tuple[str, Subquery]]:
    """Each word whose correction makes the text the start of some entry, with that text. This reads no bitmap."""
    terms, start, texts = typed.terms, typed.lead, view.segment.texts
    for at, term in enumerate(terms):
        rest = typed.folded[len(start + term.text + term.gap) :]
        for choice in choices_for(term):
            if choice.term and texts.has_any(text_key("", start + choice.term.text + choice.term.gap + rest)):
                choices = (*map(Choice, terms[:at]), choice, *map(Choice, terms[at + 1 :]))
                yield term.text, subquery_of(typed, Rewrite(choices, choice.cost))
        start += term.text + term.gap
        if not texts.has_any(text_key("", start)):
            return


def in_other_layout(view: View, typed: Typed) -> Iterator[Subquery]:
    for text in in_other_layouts(typed.text):
        first_word = fold(text).partition(" ")[0]
        if (
            view.segment.part.is_complete
            and first_word.isalpha()
            and not view.speller.is_start(first_word[:3])
        ):
            continue
        other = Typed(text)
        # A key that is a letter in one layout may be punctuation in the other, which leaves only scraps of words.
        if other.terms and len(other.terms) <= len(text.split()):
            yield Subquery(other.terms, other.folded, (NO_COMPLETION, ("layout", PROFILE.layout)), "layout")


def cut_unspaced(view: View, terms: tuple[Term, ...]) -> tuple[Term, ...]:
    """Chinese and Japanese are typed without spaces. Cut each such term into the longest runs that entries hold."""
    if not any(len(term.words) > 2 and is_unspaced(term.text) for term in terms):
        return terms
    cut = []
    for term in terms:
        words = term.words
        while is_unspaced(term.text):
            if (length := _longest_run(view, words, is_open=term.is_open)) == len(words):
                break
            if length > 2 and length == len(words) - 1:  # A last letter by itself would be no word.
                length -= 1
            cut.append(Term(words[:length], "".join(words[:length]), ""))
            words = words[length:]
        cut.append(term if words == term.words else Term(words, "".join(words), term.gap, term.is_open))
    return tuple(cut)


def _longest_run(view: View, words: Sequence[str], *, is_open: bool) -> int:
    for length in range(2, len(words) + 1):
        keys = keys_in_a_row(words[:length], is_open=is_open and length == len(words))
        if not view.allowed(view.segment.words.under_all(keys)):
            return length - 1
    return len(words)


def subquery_of(typed: Typed, rewrite: Rewrite) -> Subquery:
    costs: dict[str, float] = {}
    text, terms = typed.lead, rewrite.terms
    for choice in rewrite.choices:
        if choice.cost:
            costs[choice.liberty] = costs.get(choice.liberty, 0) + choice.cost
    for term in terms:
        text += term.text + term.gap
    match = next(match for liberty, match in _MATCHES if liberty in costs)
    return Subquery(terms, text, (NO_COMPLETION, *costs.items()), match, rewrite.holders)
