"""The changes that wait for a version: the entries that they add, and those of the version that they replace."""

from collections.abc import Iterable, Iterator
from copy import copy

from pyroaring import BitMap

from core.changes import Change, Position
from core.index.growing import GrowingSegment, Numbering
from core.index.postings import NOTHING, Bitmap
from suggest.profile import PROFILE
from suggest.reader import Reader
from suggest.views import VisibleSegment, visible_by_scopes
from typo.additions import ExtendedSpeller, add_words, new_store
from typo.lattice import Lattices
from typo.vocabulary import Vocabulary, is_spelled

_Known = tuple[float, tuple[int, ...]]  # the time of a change, and its entries' numbers


class Changes:
    """The waiting changes at one moment. `plus` gives those of a later one, and leaves these fit to be read.

    All moments share two growing segments, so one thread may call `plus`, and only on the latest.
    """

    def __init__(self, reader: Reader) -> None:
        self._reader, self.position = reader, reader.manifest.position
        self.replaced: Bitmap = NOTHING  # the version's entries that no longer hold
        self.public_numbers: Bitmap = NOTHING  # the new entries that still hold
        self.private_numbers: Bitmap = NOTHING
        self._stores = new_store(reader.public.store), new_store(reader.public.store)
        self.public, self.private = map(GrowingSegment, self._stores)
        self._numbering = Numbering()
        self._latest: dict[str, _Known] = {}  # by id
        self._open_segments()

    def plus(self, changes: Iterable[Change], position: Position) -> "Changes":
        """A change that is known already, or older than one that is, does nothing."""
        replaced, public, private = map(BitMap, (self.replaced, self.public_numbers, self.private_numbers))
        public_words: dict[str, float] = {}
        private_words: dict[str, float] = {}
        latest: dict[str, _Known] = {}  # It is shared only once all else has succeeded.
        for change in changes:
            known = latest.get(change.id) or self._latest.get(change.id)
            known_at, old = known or (0.0, ())
            if change.at <= known_at:
                continue
            if not known:
                replaced.update(self._reader.ranks_of(change.id))
            for number in old:
                (public if number in public else private).discard(number)
            numbers = tuple(self._add(change, private_words if change.scopes else public_words))
            (private if change.scopes else public).update(numbers)
            latest[change.id] = change.at, numbers

        vocabulary = self._reader.speller.vocabulary
        unknown = {word: p for word, p in public_words.items() if vocabulary.popularity(word) is None}
        add_words(self._stores[0], unknown, are_private=False)
        add_words(self._stores[1], private_words, are_private=True)
        self.public.commit()
        self.private.commit()
        self._latest.update(latest)
        later = copy(self)
        later.position, later.replaced = position, replaced
        later.public_numbers, later.private_numbers = public, private
        later._open_segments()
        return later

    def __contains__(self, row_id: str) -> bool:
        return row_id in self._latest

    def __bool__(self) -> bool:
        return bool(self._latest)

    def is_private(self, row_id: str) -> bool:
        return any(number in self.private_numbers for number in self._latest.get(row_id, (0, ()))[1])

    def visible_segments(self, scopes: tuple[str, ...]) -> list[VisibleSegment]:
        public = [self._public_part] if self.public_numbers else []
        return [*public, self._private_by_scopes[scopes]] if scopes and self.private_numbers else public

    def _add(self, change: Change, spelled: dict[str, float]) -> Iterator[int]:
        """Yield the new entries' numbers, and note their words."""
        segment = self.private if change.scopes else self.public
        for entry in change.entries():
            words = entry.words(entry.searchable())
            own = (word.text[: PROFILE.spelling.max_word_chars] for word in words if not word.is_form)
            spelled.update(dict.fromkeys(filter(is_spelled, own), entry.popularity))
            for locale in ("", *change.locales):
                entry.rank = self._numbering.next(entry.popularity)
                segment.add(entry, words, locale, change.scopes)
                yield entry.rank

    def _open_segments(self) -> None:
        """Their caches know the posting lists, so each moment has its own."""
        top_word, private, numbers = self._reader.manifest.top_word, self.private, self.private_numbers
        speller = ExtendedSpeller(self._reader.speller, Vocabulary(self._stores[0]), top_word)
        lattices = Lattices(speller, self.public.words)
        self._public_part = VisibleSegment(self.public, lattices, self.public_numbers)
        self._private_by_scopes = visible_by_scopes(private, top_word, numbers)
