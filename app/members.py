"""Typos in private rows. No shared vocabulary may hold their words, so the caller's own keys are searched."""

from typing import NamedTuple

from core.entries import Found
from core.keys import make_key
from core.table import Table
from typo.readings import Reading, Speller, readings_among

MAX_KEYS = 4_000  # Beyond so many, the engine's automaton is quicker than a scan.
_FEW_SCOPES = 8  # With more, the first letter is taken to be right.


class Prospects(NamedTuple):
    sound: int  # how many leading characters are taken to be right
    scopes: tuple[str, ...]


class PrivateRows:
    def __init__(self, table: Table, shelf: str) -> None:
        self._table, self._shelf = table, shelf
        self._keys: dict[str, list[str]] = {}

    def prospects(self, speller: Speller, typed: str, scopes: tuple[str, ...]) -> Prospects:
        """Where the first unknown word begins, and the scopes that hold all the known ones."""
        unknown = []
        for at, word, is_public in speller.words(typed):
            holders = self._table.having(scopes, make_key(self._shelf, word))
            if not (holders or is_public):
                unknown.append(at)
            elif self._table.whole:
                scopes = holders
        return (
            Prospects(unknown[0] or int(len(scopes) > _FEW_SCOPES), scopes) if unknown else Prospects(0, ())
        )

    def readings(self, typed: str, prospects: Prospects) -> list[Reading] | None:
        """None if only the engine can tell."""
        room, head = MAX_KEYS, make_key(self._shelf, typed[: prospects.sound])
        for tag in prospects.scopes:
            self._keys[tag] = self._table.keys(tag + head, room)
            if not (room := room - len(self._keys[tag])) or not self._table.whole:
                return None
        return readings_among(typed, [key.partition("|")[2] for keys in self._keys.values() for key in keys])

    def find(self, key: str) -> Found:
        """Among the keys that `readings` saw."""
        return self._table.find(*(tag + key for tag, keys in self._keys.items() if keys))
