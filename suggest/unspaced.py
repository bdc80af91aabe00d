"""Chinese, Japanese and Thai are typed without spaces."""

from core.index.scan import View
from core.text.terms import Term
from core.text.words import Words, is_unspaced
from suggest.holders import holds


def cut_unspaced(views: list[View], terms: tuple[Term, ...]) -> tuple[Term, ...]:
    """Cut each such term into the longest runs that entries hold."""
    if not any(len(term.words) > 2 and is_unspaced(term.text) for term in terms):
        return terms
    cut = []
    for term in terms:
        words = term.words
        while is_unspaced(term.text):
            if (length := _longest_run(views, words, is_open=term.is_open)) == len(words):
                break
            if length > 2 and length == len(words) - 1:  # A last letter by itself would be no word.
                length -= 1
            cut.append(Term(words[:length], "".join(words[:length]), ""))
            words = words[length:]
        cut.append(term if words == term.words else Term(words, "".join(words), term.gap, term.is_open))
    return tuple(cut)


def _longest_run(views: list[View], words: Words, *, is_open: bool) -> int:
    for length in range(2, len(words) + 1):
        if not holds(views, Term(words[:length], "", "", is_open and length == len(words))):
            return length - 1
    return len(words)
