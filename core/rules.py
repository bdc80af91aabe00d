"""The operator's blocks and pins for one collection. They apply to every version, at once."""

from functools import cached_property

from pydantic import BaseModel

from core.folding import fold
from core.phrases import Phrases

MAX_BLOCKS = 100_000
MAX_PINS = 1_000


class Pin(BaseModel, frozen=True):
    prefix: str
    text: str


class Rules(BaseModel, frozen=True):
    blocks: tuple[str, ...] = ()  # no suggestion may hold one of these words or phrases
    exact: tuple[str, ...] = ()  # no suggestion may be one of these
    pins: tuple[Pin, ...] = ()

    def blocks_text(self, text: str) -> bool:
        return (bool(self.exact) and fold(text) in self._exact) or (
            bool(self.blocks) and self._phrases.within(text)
        )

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
