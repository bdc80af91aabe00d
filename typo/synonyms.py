"""A collection's synonyms, as choices for the typed terms. They apply to a term's forms and corrections too."""

from collections.abc import Iterator, Sequence

from core.index.spelling import SHORTEST_START
from core.synonyms import Synonyms
from core.text.terms import Term
from typo.choices import LIBERTIES, Choice
from typo.costs import SPELLING
from typo.forms import forms_in
from typo.vocabulary import Vocabulary


def synonym_words(synonyms: Synonyms, best: float) -> list[tuple[str, float]]:
    """For the vocabulary, so that they can be misspelled and inflected. They are just too popular to be doubted."""
    return [(word, best - SPELLING.doubt_ratio + 0.1) for word in sorted(synonyms.typed_words)]


def synonyms_of(
    synonyms: Synonyms, vocabulary: Vocabulary, terms: Sequence[Sequence[Choice]]
) -> list[Choice]:
    """For some terms together, each given as its choices."""
    cheapest: dict[Term, Choice] = {}
    for read in sorted(_readings(synonyms, terms), key=lambda one: one.cost):
        typed = read.term
        may_go_on = typed.is_open and len("".join(typed.words)) >= SHORTEST_START
        for phrase in synonyms.phrases(typed.words, SPELLING.synonyms_per_start * may_go_on):
            for words in synonyms.meanings(phrase):
                for form in _forms(vocabulary, typed.replaced(*words)):
                    liberty = max(read.liberty, "synonym", key=LIBERTIES.index)
                    cost = read.cost + SPELLING.synonym + form.cost
                    cheapest.setdefault(
                        form.term, Choice(form.term, cost, liberty, read.popularity, typed.text)
                    )
    return list(cheapest.values())


def _readings(synonyms: Synonyms, terms: Sequence[Sequence[Choice]]) -> list[Choice]:
    """The ways to take a choice of each term that start some phrase."""
    found = [Choice(Term((), "", ""))]
    for choices in terms:
        found = [
            Choice(
                one.term.replaced(*before.term.words, *one.term.words, is_open=one.term.is_open),
                before.cost + one.cost,
                max(before.liberty, one.liberty, key=LIBERTIES.index),
                one.popularity,
            )
            for before in found
            for one in choices
            if not (one.term.is_form or one.mended)
            and synonyms.phrases(before.term.words + one.term.words, 1)
        ]
    return found


def _forms(vocabulary: Vocabulary, meant: Term) -> Iterator[Choice]:
    """As it is, as one word, and with its last word inflected or cut in two."""
    *head, last = meant.words
    yield Choice(meant)
    if head:
        yield Choice(meant.replaced("".join(meant.words)))
    for form in forms_in(vocabulary, meant.replaced(last)):
        if not form.term.is_form:
            yield Choice(meant.replaced(*head, *form.term.words), form.cost)
