"""The operator's blocks and pins for one collection. They apply to every version, at once."""

from collections.abc import Container, Iterable
from functools import cached_property

from pydantic import BaseModel

from core.text.folding import fold
from core.text.phrases import Phrases

MAX_BLOCKS = 100_000
MAX_PINS = 1_000


class Pin(BaseModel, frozen=True):
    """A text that comes first for a typed prefix."""

    prefix: str
    text: str


def rule_key(kind: str, text: str, prefix: str = "") -> str:
    """The same for every spelling of one rule. `kind` is a field of `Rules`."""
    return f"{kind}\t{fold(prefix)}\t{fold(text)}"


class Rules(BaseModel, frozen=True):
    """A collection's blocks and pins."""

    blocks: tuple[str, ...] = ()  # no suggestion may hold one of these words or phrases
    exact: tuple[str, ...] = ()  # no suggestion may be one of these
    pins: tuple[Pin, ...] = ()

    def blocks_text(self, text: str) -> bool:
        return (bool(self.exact) and fold(text) in self._exact) or (
            bool(self.blocks) and self._phrases.within(text)
        )

    def blocks_entry(self, text: str, aliases: Iterable[str] | None) -> bool:
        """An entry is found by its aliases too, so a block on one of them stops it."""
        return self.blocks_text(text) or any(map(self.blocks_text, aliases or ()))

    def rule_keys(self) -> set[str]:
        return {
            *(rule_key("blocks", text) for text in self.blocks),
            *(rule_key("exact", text) for text in self.exact),
            *(rule_key("pins", pin.text, pin.prefix) for pin in self.pins),
        }

    def without(self, keys: Container[str]) -> "Rules":
        return Rules(
            blocks=tuple(text for text in self.blocks if rule_key("blocks", text) not in keys),
            exact=tuple(text for text in self.exact if rule_key("exact", text) not in keys),
            pins=tuple(pin for pin in self.pins if rule_key("pins", pin.text, pin.prefix) not in keys),
        )

    def plus(self, other: "Rules") -> "Rules":
        new = other.without(self.rule_keys())
        return Rules(
            blocks=tuple(sorted(self.blocks + new.blocks)),
            exact=tuple(sorted(self.exact + new.exact)),
            pins=self.pins + new.pins,
        )

    def __len__(self) -> int:
        return len(self.blocks) + len(self.exact) + len(self.pins)

    def pinned(self, folded: str) -> list[str]:
        """A pin holds for its prefix, and for as long as the typing goes on to spell its text."""
        return list(self._pinned.get(folded, ()))

    @cached_property
    def _phrases(self) -> Phrases:
        return Phrases.folded(self.blocks)

    @cached_property
    def _exact(self) -> frozenset[str]:
        return frozenset(map(fold, self.exact))

    @cached_property
    def _pinned(self) -> dict[str, dict[str, None]]:
        by_typed: dict[str, dict[str, None]] = {}
        for pin in self.pins:
            if self.blocks_text(pin.text):
                continue
            prefix, text = fold(pin.prefix), fold(pin.text)
            longer = (
                [text[:end] for end in range(len(prefix), len(text) + 1)]
                if prefix and text.startswith(prefix)
                else []
            )
            for typed in (prefix, *longer):
                by_typed.setdefault(typed, {})[pin.text] = None
        return by_typed
