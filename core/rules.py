"""The operator's blocks and pins for one collection. They apply to every version, at once."""

from collections import Counter
from collections.abc import Container, Iterable
from datetime import UTC, datetime
from functools import cached_property
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationInfo, field_validator

from core.limits import MAX_QUERY_CHARS
from core.text.folding import fold
from core.text.patterns import Patterns, escaped, is_pattern, unescaped
from core.text.phrases import Phrases
from core.text.words import Words, placed_words, words_of

MAX_BLOCKS = 100_000
MAX_PATTERNS = 1_000  # of those
MAX_PINS = 1_000


class Pin(BaseModel, frozen=True):
    """A text that comes first for a typed prefix, perhaps only for a time."""

    prefix: str
    text: str
    start: datetime | None = None
    end: datetime | None = None

    @field_validator("start", "end", mode="before")
    @classmethod
    def _in_utc(cls, given: object, info: ValidationInfo) -> object:
        """No zone means UTC. A pin that ends on a date holds for all of that day."""
        if not isinstance(given, str):
            return given
        try:
            time = datetime.fromisoformat(given.strip())
        except ValueError:
            raise ValueError("write it like 2030-11-30, or 2030-11-30T09:00+01:00") from None
        if info.field_name == "end" and ":" not in given:
            time = time.replace(hour=23, minute=59, second=59)
        return time if time.tzinfo else time.replace(tzinfo=UTC)

    def holds_at(self, now: float) -> bool:
        has_started = not self.start or self.start.timestamp() <= now
        return has_started and (not self.end or now < self.end.timestamp())


def pins_by_typed(pins: Iterable[Pin]) -> dict[str, list[str]]:
    """A pin holds for its prefix, and for as long as the typing goes on to spell its text from any word on."""
    by_typed: dict[str, dict[str, None]] = {}
    for pin in pins:
        prefix, text = fold(pin.prefix), f"{fold(pin.text)} "
        rests = [text[start:] for start in {0, *(word.start for word in placed_words(text))} if prefix]
        onward = [rest[:MAX_QUERY_CHARS] for rest in rests if rest.startswith(prefix)]
        for typed in (prefix, *(rest[:end] for rest in onward for end in range(len(prefix), len(rest) + 1))):
            by_typed.setdefault(typed, {})[pin.text] = None
    return {typed: list(texts) for typed, texts in by_typed.items()}


def rule_key(kind: str, text: str, prefix: str = "") -> str:
    """The same for every spelling of one rule. `kind` is a field of `Rules`."""
    return f"{kind}\t{fold(prefix)}\t{fold(text)}"


class Rules(BaseModel, frozen=True):
    """A collection's blocks and pins."""

    blocks: tuple[str, ...] = ()  # no suggestion may hold one of these words or phrases
    exact: tuple[str, ...] = ()  # no suggestion may be one of these
    pins: tuple[Pin, ...] = ()
    syntax: int = 2  # In 1, `*` was no wildcard.

    def blocks_text(self, text: str) -> bool:
        if not (self.blocks or self.exact):
            return False
        return (
            (bool(self.exact) and self._exact[fold(text)] > 0)
            or (bool(self.blocks) and self._phrases.within(text))
            or (bool(self._patterns) and self._patterns.match(text))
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

    def pins_at(self, now: float) -> list[Pin]:
        return [pin for pin in self.pins if pin.holds_at(now)]

    def changed_since(self, earlier: "Rules") -> list[str]:
        """The blocks that came or went. What was worked out for the others is kept, since that takes seconds."""
        if earlier is self:
            return []
        (added, lifted), (added_exact, lifted_exact) = (
            (set(now).difference(before), set(before).difference(now))
            for now, before in ((self.blocks, earlier.blocks), (self.exact, earlier.exact))
        )
        exact = earlier._exact.copy()
        exact.update(_texts(added_exact))
        exact.subtract(_texts(lifted_exact))
        phrases = earlier._phrases.changed(_phrases(added), _phrases(lifted))
        self.__dict__.update(_phrases=phrases, _exact=exact)  # where `cached_property` keeps them
        changed = [*added, *lifted, *added_exact, *lifted_exact]
        if not any(map(is_pattern, changed)):
            self.__dict__.update(_patterns=earlier._patterns)
        return changed

    @cached_property
    def _phrases(self) -> Phrases:
        return Phrases(_phrases(set(self.blocks)))

    @cached_property
    def _exact(self) -> Counter[str]:
        return Counter(_texts(set(self.exact)))

    @cached_property
    def _patterns(self) -> Patterns:
        return Patterns(self.blocks, self.exact)


def _texts(blocks: Iterable[str]) -> Iterable[str]:
    """A pattern also stops its own spelling, as in `f*ck`."""
    return (fold(unescaped(block)) for block in blocks)


def _phrases(blocks: Iterable[str]) -> Iterable[Words]:
    return map(words_of, _texts(blocks))


def _in_present_syntax(stored: Any) -> Any:
    if not isinstance(stored, dict) or "syntax" in stored:
        return stored
    return stored | {kind: list(map(escaped, stored.get(kind, ()))) for kind in ("blocks", "exact")}


# Rules as the engine, an export or a node's snapshot holds them.
StoredRules = Annotated[Rules, BeforeValidator(_in_present_syntax)]
