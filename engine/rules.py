"""Blocks and pins, stored as one document for each collection."""

from collections.abc import Callable, Iterable

from core.errors import ForetypeError
from core.folding import clean, fold
from core.phrases import words_of
from core.policy import MAX_QUERY_CHARS
from core.rules import MAX_BLOCKS, MAX_PINS, Pin, Rules
from engine.state import State

MAX_CHARS = 1_000


def rules_id(collection: str) -> str:
    return f"rules.{collection}"


class RuleBook:
    """Each change returns how many rules it added or removed."""

    def __init__(self, state: State, collection: str) -> None:
        self._state, self._id = state, rules_id(collection)

    def read(self) -> Rules:
        stored = self._state.read(self._id)
        return Rules.model_validate(stored.body if stored else {})

    def block(self, texts: Iterable[str], *, exact: bool) -> int:
        field, new = "exact" if exact else "blocks", [_checked(text) for text in texts]
        if not exact and (wordless := [text for text in new if not words_of(fold(text))]):
            raise ForetypeError(f"{wordless[0]!r} holds no word. To block that very suggestion, add --exact.")

        def change(rules: Rules) -> Rules:
            distinct = {fold(text): text for text in (*new, *getattr(rules, field))}
            return rules.model_copy(update={field: tuple(sorted(distinct.values()))})

        return self._change(change)

    def unblock(self, texts: Iterable[str], *, exact: bool) -> int:
        """Without `exact`, this lifts a block of either kind."""
        gone = set(map(fold, texts))
        fields = ["exact"] if exact else ["exact", "blocks"]
        return self._change(
            lambda rules: rules.model_copy(
                update={
                    field: tuple(text for text in getattr(rules, field) if fold(text) not in gone)
                    for field in fields
                }
            )
        )

    def pin(self, prefix: str, text: str) -> int:
        pin = Pin(prefix=fold(prefix), text=_checked(text))
        if len(pin.prefix) > MAX_QUERY_CHARS:
            raise ForetypeError(f"Nobody can type a prefix of over {MAX_QUERY_CHARS} characters.")
        if self.read().blocks_text(pin.text):
            raise ForetypeError("That text is blocked, and a block overrides a pin. Unblock it first.")
        return self._change(
            lambda rules: rules.model_copy(update={"pins": tuple(dict.fromkeys((*rules.pins, pin)))})
        )

    def unpin(self, prefix: str, text: str | None) -> int:
        def stays(pin: Pin) -> bool:
            return pin.prefix != fold(prefix) or (text is not None and fold(pin.text) != fold(text))

        return self._change(lambda rules: rules.model_copy(update={"pins": tuple(filter(stays, rules.pins))}))

    def add(self, other: Rules) -> None:
        self.block(other.blocks, exact=False)
        self.block(other.exact, exact=True)
        self._change(
            lambda rules: rules.model_copy(update={"pins": tuple(dict.fromkeys(rules.pins + other.pins))})
        )

    def _change(self, change: Callable[[Rules], Rules]) -> int:
        while True:
            stored = self._state.read(self._id)
            before = Rules.model_validate(stored.body if stored else {})
            after = change(before)
            if len(after.blocks) + len(after.exact) > MAX_BLOCKS or len(after.pins) > MAX_PINS:
                raise ForetypeError(f"A collection may have {MAX_BLOCKS:,} blocks and {MAX_PINS:,} pins.")
            if after == before or self._state.write(self._id, after.model_dump(), stored):
                return abs(_size(after) - _size(before))


def _size(rules: Rules) -> int:
    return len(rules.blocks) + len(rules.exact) + len(rules.pins)


def _checked(text: str) -> str:
    if not fold(text) or len(text) > MAX_CHARS:
        raise ForetypeError(f"A block or pin needs a text of 1 to {MAX_CHARS:,} characters.")
    return clean(text)
