"""Which letters to highlight in a text that is in no segment, such as a pin, a trend or an answer of the engine."""

from core.text.folding import Folded
from core.text.forms import own_words
from core.text.terms import terms_of
from core.text.words import Span


def highlights(original: str, typed: str) -> list[Span]:
    """Where the folded `typed` starts a word, or else where its terms do.

    They are half-open ranges of code points in the text's own spelling, which never split a letter from its marks.
    """
    text = Folded(original)
    if not (length := len(typed.rstrip())):
        return []
    if (spaced := f"{text.folded} ").startswith(typed):
        return [text.span(0, length)]
    starts = sorted({word.start for word in own_words(text)})
    if whole := next((start for start in starts if spaced.startswith(typed, start)), None):
        return [text.span(whole, whole + length)]
    spans = []
    for term in terms_of(typed)[1]:
        if (start := next((start for start in starts if spaced.startswith(term.text, start)), None)) is None:
            return []
        spans.append((start, end := start + len(term.text)))
        starts = [other for other in starts if not start <= other < end]
    return [text.span(*span) for span in sorted(spans)]
