"""The words of entries that were put since a version was built."""

from collections.abc import Iterable, Mapping

from core.index.growing import GrowingStore
from core.index.store import Sections
from core.text.stems import stemming_languages, stems
from core.text.terms import Term
from typo.choices import Choice
from typo.forms import forms_in
from typo.speller import Speller
from typo.vocabulary import EDITS, RECORD, Vocabulary, near_keys, starts_of


def new_store(version: Sections) -> GrowingStore:
    """With no words yet, and the language of the version's."""
    return GrowingStore({name: version.section(name) for name in ("dictionary", "language")})


def add_words(store: GrowingStore, words: Mapping[str, float], *, are_private: bool) -> None:
    """A private vocabulary has no popularities, since each caller's are those of their own scopes."""
    starts = {start: popularity for word, popularity in words.items() for start in starts_of(word)}
    for name, popularities in (("words", words), ("starts", starts)):
        known = store.own[f"{name}.known" if are_private else f"{name}.popularity"]
        for text, popularity in popularities.items():
            if text.encode() not in known.pairs:
                known.pairs[text.encode()] = RECORD.pack(popularity, False)
                _list_under(store, f"{name}.near", near_keys(text, EDITS[name]), text)
                if name == "words":
                    _list_under(store, "stems", map(str.encode, stems(text, stemming_languages(text))), text)
    store.own["words.popularity"].sort()


def _list_under(store: GrowingStore, section: str, keys: Iterable[bytes], text: str) -> None:
    pairs, word = store.own[section].pairs, text.encode()
    for key in keys:
        pairs[key] = pairs[key] + b" " + word if key in pairs else word


class ExtendedSpeller(Speller):
    """A version's speller, with the choices that new words add. The version's own choices stay cached."""

    def __init__(self, known: Speller, new_words: Vocabulary, top_popularity: float) -> None:
        super().__init__(new_words, top_popularity)
        self._known = known

    def is_start(self, start: str) -> bool:
        return self._known.is_start(start) or super().is_start(start)

    def forms(self, term: Term) -> list[Choice]:
        return [*self._known.remembered_forms(term), *forms_in(self.vocabulary, term, self.is_start)]

    def _looks_wrong(self, term: Term) -> bool:
        return self._known.looks_wrong(term) and super()._looks_wrong(term)

    def _corrections(self, term: Term, is_lone: bool) -> list[Choice]:
        return self._known.corrections(term, is_lone) + super()._corrections(term, is_lone)
