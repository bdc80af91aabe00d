"""A version's entries as rows again, so that changes apply to them as they would in a fold."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from core.index.keys import COUNTED, LOCALE, SCOPE
from core.index.names import AUTHOR, CHANNEL, CONVERSATION, ENOUGH, MESSAGE
from core.index.segment import Segment
from core.rows.row import Row
from suggest.reader import Reader

_OF_MESSAGES = ("kind", AUTHOR, CHANNEL, CONVERSATION, ENOUGH, MESSAGE)

Place = tuple[Segment, int]  # an entry's segment, and its number there


class BuiltRow(NamedTuple):
    """An entry in one of its scopes."""

    place: Place
    row: Row


class BuiltRows:
    """Finds a version's entries by id or by facet, and gives each as a row for each of its scopes."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._written_at = reader, reader.manifest.rows_written_at

    def with_id(self, row_id: str) -> list[BuiltRow]:
        """In every locale and scope."""
        return [
            one for segment in self._reader.segments for one in self.rows(segment, segment.with_id(row_id))
        ]

    def rows(self, segment: Segment, numbers: Iterable[int]) -> Iterator[BuiltRow]:
        for number in numbers:
            entry, keys = segment.entry(number), segment.facets.keys_of(number)
            pairs = [key.split(":", 1) for key in keys]
            if (
                self._reader.manifest.has_messages and not entry.facets
            ):  # A phrase may have very many authors.
                entry.facets = [":".join(pair) for pair in pairs if pair[0] in _OF_MESSAGES]
            locale = next((pair[1] for pair in pairs if pair[0] == LOCALE), "")
            row = Row.of(entry, locale, COUNTED in keys, self._written_at)
            if (
                keys
            ):  # It may be withdrawn from some scope, language or channel, and the rest become a new entry.
                row = row._replace(words=msgspec.json.encode(segment.words_of(number)).decode())
            scopes = [pair[1] for pair in pairs if pair[0] == SCOPE] if segment.is_private else [""]
            yield from (BuiltRow((segment, number), row._replace(scope=scope)) for scope in scopes)
