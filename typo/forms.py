"""The other forms of typed terms, which are no mistakes: joined, split, inflected or in other letters."""

from collections.abc import Iterable, Iterator, Sequence

from core.index.spelling import SHORTEST_START
from core.text.numbers import plain_numbers, spaced_codes
from core.text.respellings import in_one_script, respellings, sound_of
from core.text.terms import Term
from core.text.words import is_unspaced, placed_words
from typo.choices import Choice
from typo.costs import SPELLING
from typo.vocabulary import Vocabulary

_SHORTEST_OPEN_FORM = 3
_SHORTEST_JOINED_NUMBER = 5
_PLURAL_ENDINGS = ("s", "es", "e", "n", "en", "er")


def joins(terms: Sequence[Term]) -> Iterator[tuple[int, list[Choice]]]:
    """The first term as one word with those after it: `back pack`, `e-mail`, `bi ji ben`. Each says how many."""
    if len(terms) > 1 and (code := _joined_code(*terms[:2])):
        yield 2, [Choice(code, SPELLING.form, "form")]
    joined = ""
    for width, term in enumerate(terms[: SPELLING.max_joined_terms], 1):
        joined += "".join(term.words)
        if not (joined.isalpha() or joined.isdigit()) or is_unspaced(term.words[0]):
            return
        # One letter after a space may start any word, and `1 2` is not twelve.
        is_unsure = width > 1 and term.is_open and len(term.text) == 1 and terms[width - 2].gap == " "
        if (
            len(joined) >= _SHORTEST_JOINED_NUMBER
            if joined.isdigit()
            else (width > 1 or term.words[1:]) and not is_unsure
        ):
            wholes = (
                term.replaced(joined, is_open=term.is_open, is_form=is_form) for is_form in (False, True)
            )
            yield width, [Choice(whole, SPELLING.form * (1 + whole.is_form), "form") for whole in wholes]


def _joined_code(term: Term, following: Term) -> Term | None:
    """`sw9 8pq` as `sw98pq`."""
    (*head, last), (first, *tail) = term.words, following.words
    if last.isdigit() and first.isdigit() and (tail or following.is_open) and (head or len(last) > 3):
        return following.replaced(*head, last + first, *tail, is_open=following.is_open)
    return None


def _numbers_respelled(term: Term) -> Iterator[Choice]:
    if (plain := plain_numbers(term.text)) != term.text:  # `07` is 7, but no start of 70.
        words = [word.text for word in placed_words(plain)]
        is_open = term.is_open and (words[-1] == term.words[-1] or term.words[-1] == "000")
        yield Choice(term.replaced(*words, is_open=is_open), SPELLING.form, "form")
    for spaced in spaced_codes(term.words):
        yield Choice(term.replaced(*spaced, is_open=term.is_open), SPELLING.form, "form")


def _in_other_script(term: Term) -> Iterator[Choice]:
    """A short word in the other script is whole: `со` is no start of `color`."""
    for at, word in enumerate(term.words):
        for same in in_one_script(word):
            is_open = term.is_open and (at + 1 < len(term.words) or len(word) > _SHORTEST_OPEN_FORM)
            yield Choice(
                term.replaced(*term.words[:at], same, *term.words[at + 1 :], is_open=is_open),
                SPELLING.form,
                "form",
            )


def respelled(term: Term) -> Iterator[Choice]:
    """The forms that need no vocabulary: the term among the entries' other forms, and in other letters."""
    typed = "".join(term.words)
    if len(typed) > SPELLING.max_word_chars:
        return
    if not typed.isascii():  # An entry in Cyrillic has its short words in Latin look-alikes too.
        yield from _in_other_script(term)
    if term.has_number:
        yield from _numbers_respelled(term)
        return
    is_open = term.is_open and (len(typed) >= _SHORTEST_OPEN_FORM or not typed.isascii())
    yield Choice(term.replaced(typed, is_open=is_open, is_form=True), SPELLING.form, "form")
    if not term.is_one_word:
        return
    for word in respellings(term.spelling or typed):
        yield Choice(term.replaced(word, is_open=is_open), SPELLING.form, "form")
    if typed.isascii() and len(typed) >= _SHORTEST_OPEN_FORM and (sound := sound_of(typed)) != typed:
        yield Choice(term.replaced(sound, is_open=is_open, is_form=True), SPELLING.form, "form")


def forms_in(vocabulary: Vocabulary, term: Term) -> Iterator[Choice]:
    """Its inflections and halves."""
    typed = term.words[0]
    if not term.is_one_word or len(typed) > SPELLING.max_word_chars:
        return
    is_unfinished, is_real = term.is_open and vocabulary.is_start(typed), vocabulary.dictionary.has(typed)
    heads = vocabulary.words_starting(typed)
    if not is_unfinished or is_real or len(typed) in heads:
        yield from _inflections(vocabulary, term, is_real=is_real)
    yield from _halves(vocabulary, term, heads, is_open=term.is_open and not (is_unfinished or is_real))


def _inflections(vocabulary: Vocabulary, term: Term, *, is_real: bool) -> Iterator[Choice]:
    typed = term.text
    cost = SPELLING.form + (0 if is_real else SPELLING.unknown_inflection)
    for word in vocabulary.inflections(typed)[: SPELLING.inflections_per_word]:
        if not (term.is_open and word.startswith(typed)):  # Or else the term itself finds it.
            yield Choice(term.replaced(word), cost, "form")
    # The entries' other forms are not in the vocabulary, so their singulars are found by the ending.
    for singular in sorted({typed.removesuffix(ending) for ending in _PLURAL_ENDINGS} - {typed}):
        if len(singular) > SHORTEST_START and vocabulary.dictionary.are_inflections(typed, singular):
            yield Choice(term.replaced(singular, is_form=True), cost + SPELLING.form, "form")


def _halves(vocabulary: Vocabulary, term: Term, heads: Iterable[int], *, is_open: bool) -> Iterator[Choice]:
    """The word as two. If it is a real word, or may yet become a known one, its second half must be whole."""
    word = term.text
    for at in sorted(heads):
        if at < len(word) and vocabulary.popularity(word[at:], is_open=is_open) is not None:
            # Nearly any word can be cut into a short one and the rest.
            is_chancy = min(at, len(word) - at) < SHORTEST_START
            cost = SPELLING.form + is_chancy * SPELLING.space
            yield Choice(term.replaced(word[:at], word[at:], is_open=is_open), cost, "form")
