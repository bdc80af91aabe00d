"""Other readings of the typed terms: their other forms, their corrections, and some of them left out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import log
from typing import Literal

from msgspec.structs import replace
from rapidfuzz import fuzz

from core.index.keys import keys_in_a_row, text_key
from core.index.postings import Bitmap
from core.text.folding import fold
from core.text.terms import Term
from core.text.words import is_unspaced, placed_words
from suggest.candidates import Reading
from suggest.profile import PROFILE
from suggest.query import Typed
from suggest.reader import View
from suggest.score import NO_COMPLETION, Candidate
from typo.choices import Choice
from typo.costs import slip_cost
from typo.layouts import in_other_layouts
from typo.rewrites import Lattice, Rewrite, best_rewrites, cheapest_holders, unchecked_rewrites

# Which words may be corrected: none, those that look wrong, or any.
Reach = Literal["forms", "suspects", "any word"]

_SHORTEST_TELLING = 3


def rewritten(view: View, typed: Typed, reach: Reach) -> list[Reading]:
    """The likeliest readings that some entry of the view's segment holds."""
    terms, readings = cut_unspaced(view, typed.terms), []
    if any(len(term.words) == 1 for term in terms if term not in typed.terms):
        terms = typed.terms  # Single letters are no words. It may yet be a reading in kana.
    if terms != typed.terms and reach == "forms":
        readings.append(
            Reading(terms, typed.folded, (NO_COMPLETION, ("form", PROFILE.spelling.form)), "words")
        )
    lattice = _lattice(view, _options(view, terms, reach))
    if any(choice.cost for choices in lattice for choice, _ in choices):
        found = (_reading(typed, one) for one in best_rewrites(lattice, view.accepted, view.popularity))
        readings += (one for one in found if (one.match == "words") == (reach == "forms"))
    return readings


def rewritten_blindly(view: View, typed: Typed, top_word: float) -> list[Reading]:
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
    return [_reading(typed, one) for one in unchecked_rewrites(options, top_word)]


def mended_completions(view: View, typed: Typed) -> Iterator[tuple[str, Reading]]:
    """Each word that one slip keeps from making the text the start of some entry, with the mended text."""
    terms, start, texts = typed.terms, typed.lead, view.segment.texts
    for place, term in enumerate(terms):
        rest = "".join(later.text + later.gap for later in terms[place + 1 :])
        for word in view.speller.neighbours(term.text) if term.is_one_word else ():
            if texts.has_any(text_key("", f"{start}{word}{term.gap or ' '}{rest}")):
                mended = Choice(term.replaced(word), slip_cost(term.text, word), "typo")
                choices = (*map(Choice, terms[:place]), mended, *map(Choice, terms[place + 1 :]))
                yield term.text, _reading(typed, Rewrite(choices, mended.cost, None))
        start += term.text + term.gap
        if not texts.has_any(text_key("", start)):
            return


def in_other_layout(typed: Typed) -> Iterator[Reading]:
    for other in map(Typed, in_other_layouts(typed.text)):
        # Most keys that are letters in one layout and punctuation in the other would leave only scraps of words.
        if other.terms and len(other.terms) <= len(typed.text.split()):
            yield Reading(other.terms, other.folded, (NO_COMPLETION, ("layout", PROFILE.layout)), "layout")


def with_terms_left_out(view: View, typed: Typed, size: int) -> list[tuple[Reading, list[Choice]]]:
    """The readings that keep the most informative terms, each with the choices that leave the others out."""
    terms = cut_unspaced(view, typed.terms)
    if len(terms) < 2:
        return []
    entries = len(view.accepted) if view.accepted is not None else view.segment.part.in_table
    options = [[one for one in choices if one.width == 1] for choices in _options(view, terms, "suspects")]
    lattice, omissions = [], []
    for term, choices in zip(terms, _lattice(view, options), strict=True):
        holders = len(view.allowed(view.holding([term])))
        rarity = log((entries + 1) / (holders + 1)) if _is_telling(view, term) else 0.0
        omissions.append(Choice(term, PROFILE.left_out + PROFILE.left_out_rarity * rarity, "left out"))
        lattice.append([*choices, (replace(omissions[-1], term=None), None)])
    # The beam takes the most informative terms first, so that it does not commit to a stray one.
    order = sorted(range(len(terms)), key=lambda place: -omissions[place].cost)
    lattice = [lattice[place] for place in order]
    nearest = cheapest_holders(lattice, view.allowed, size, PROFILE.partial_margin)
    found = best_rewrites(lattice, nearest, view.popularity, float("inf"))
    partials = []
    for rewrite in found:
        in_order = tuple(choice for _, choice in sorted(zip(order, rewrite.choices, strict=True)))
        left_out = [omission for omission, choice in zip(omissions, in_order, strict=True) if not choice.term]
        reading = _reading(typed, replace(rewrite, choices=in_order))
        is_telling = any(_is_telling(view, term) for term in reading.terms)
        if (
            left_out
            and is_telling
            and rewrite.cost <= min(one.cost for one in found) + PROFILE.partial_margin
        ):
            partials.append((reading, left_out))
    return partials


def _is_telling(view: View, term: Term) -> bool:
    """Whether it says anything by itself. A partial match needs such a term."""
    is_long = len(term.text) >= _SHORTEST_TELLING or len(term.words) > 1 or term.has_number
    return is_long and not view.speller.vocabulary.is_stop_word(term.text)


def judge_partial(typed: Typed, left_out: Sequence[Choice], candidate: Candidate) -> bool:
    """Refuse an entry that has another number in place of a typed one, and credit one that nearly has a term."""
    folded, terms = fold(candidate.entry.text), [one.term for one in left_out if one.term]
    if any(term.has_number for term in terms):
        typed_words = {word for term in typed.terms for word in term.words}
        if any(word.text.isdigit() and word.text not in typed_words for word in placed_words(folded)):
            return False
    rest = list(folded)
    for start, end in candidate.spans:
        rest[start:end] = " " * len(rest[start:end])
    unmatched = "".join("".join(rest).split())
    credit = 0.0
    for omission, term in zip(left_out, terms, strict=True):
        letters = "".join(term.words)
        likeness = (fuzz.partial_ratio if len(unmatched) > len(letters) else fuzz.ratio)(
            letters, unmatched
        ) / 100
        credit += omission.cost * max(likeness - 0.5, 0) * 1.5
    if credit:
        candidate.costing("nearly held", -credit)
    return True


def cut_unspaced(view: View, terms: tuple[Term, ...]) -> tuple[Term, ...]:
    """Chinese and Japanese are typed without spaces. Cut each such term into the longest runs that entries hold."""
    if not any(len(term.words) > 2 and is_unspaced(term.text) for term in terms):
        return terms
    cut = []
    for term in terms:
        words = term.words
        while is_unspaced(term.text) and (length := _longest_held(view, words, is_open=term.is_open)) < len(
            words
        ):
            cut.append(Term(words[:length], "".join(words[:length]), ""))
            words = words[length:]
        cut.append(term if words == term.words else Term(words, "".join(words), term.gap, term.is_open))
    return tuple(cut)


def _longest_held(view: View, words: Sequence[str], *, is_open: bool) -> int:
    for length in range(2, len(words) + 1):
        keys = keys_in_a_row(words[:length], is_open=is_open and length == len(words))
        if not view.allowed(view.under_all(keys)):
            return length - 1
    return len(words)


def _options(view: View, terms: Sequence[Term], reach: Reach) -> list[list[Choice]]:
    speller, options = view.speller, []
    for place, term in enumerate(terms):
        choices = [Choice(term), *speller.forms(term), *speller.joins(terms[place:])]
        if reach == "any word" or (reach == "suspects" and speller.looks_wrong(term)):
            choices += speller.corrections(term, len(terms) == 1)
            if not term.is_open and term.is_one_word and place + 1 < len(terms):
                choices.append(
                    Choice(replace(term, is_open=True), PROFILE.spelling.abbreviation, "abbreviation")
                )
        if reach == "any word" and place + 1 < len(terms):
            choices += speller.moved_spaces(term, terms[place + 1])
        options.append(choices)
    return options


def _lattice(view: View, options: list[list[Choice]]) -> Lattice:
    def held(choices: list[Choice]) -> Iterator[tuple[Choice, Bitmap]]:
        for choice in choices:
            if choice.term and (holders := view.holding([choice.term])):
                yield choice, holders

    return [list(held(choices)) for choices in options]


def _reading(typed: Typed, rewrite: Rewrite) -> Reading:
    costs: Counter[str] = Counter()
    for choice in rewrite.choices:
        if choice.cost:
            costs[choice.liberty] += choice.cost  # type: ignore[assignment]
    gravest = (("left out", "partial"), ("typo", "typo"), ("abbreviation", "abbreviation"), ("form", "words"))
    match = next(match for liberty, match in gravest if liberty in costs)
    text = typed.lead + "".join(term.text + term.gap for term in rewrite.terms)
    return Reading(rewrite.terms, text, (NO_COMPLETION, *costs.items()), match)
