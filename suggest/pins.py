"""Which pins hold for a typed text."""

from collections.abc import Iterable, Iterator, Sequence

from core.index.names import split_locale
from core.limits import MAX_QUERY_CHARS
from core.merchandising import Pin
from core.text.folding import fold
from core.text.variants import singular_keys
from core.text.words import placed_words


class Pins:
    """A pin holds for its prefix in any form, and while the typing goes on to spell its text from any word on."""

    def __init__(self, pins: Sequence[Pin], language: str, texts: list[str]) -> None:
        """`texts` has each pin's own text, or its entry's."""
        self.rules, self._languages = pins, {"en", language, *(pin.language for pin in pins)} - {""}
        self.texts = texts
        self._by_typed: dict[str, dict[int, None]] = {}
        for place, (pin, text) in enumerate(zip(pins, self.texts, strict=True)):
            prefix = fold(pin.prefix)
            for typed in (prefix, *_onward(prefix, f"{fold(text)} "), *self._forms(prefix)):
                self._by_typed.setdefault(typed, {})[place] = None

    def matching(self, folded: str, locales: Iterable[str]) -> list[Pin]:
        places = {
            place for typed in (folded, *self._forms(folded)) for place in self._by_typed.get(typed, ())
        }
        languages = {"", *(split_locale(locale)[0] for locale in locales)} if places else ()
        return [pin for place in sorted(places) if (pin := self.rules[place]).language in languages]

    def _forms(self, folded: str) -> list[str]:
        """Plurals, spacing, punctuation and the words' order do not count."""
        keys = singular_keys(folded, self._languages) if any(map(str.isalnum, folded)) else []
        return ["\n".join([numbers, *sorted(words)]) for numbers, *words in keys]


def _onward(prefix: str, text: str) -> Iterator[str]:
    for start in {0, *(word.start for word in placed_words(text))} if prefix else ():
        if (rest := text[start:][:MAX_QUERY_CHARS]).startswith(prefix):
            yield from (rest[:end] for end in range(len(prefix), len(rest) + 1))
