"""The operator's blocks, pins, boosts and synonyms for one collection. They apply to every version, at once."""

from collections import Counter
from collections.abc import Container, Iterable
from functools import cached_property
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from core.merchandising import Boost, Pin
from core.text.folding import fold
from core.text.patterns import Patterns, escaped, is_pattern, unescaped
from core.text.phrases import Phrases
from core.text.words import Words, words_of

KINDS = ("blocks", "exact", "pins", "boosts", "synonyms")  # the fields of `Rules`
MAX_BLOCKS = 100_000
MAX_PATTERNS = 1_000  # of those
MAX_PINS = 1_000
MAX_BOOSTS = 1_000
MAX_SYNONYMS = 10_000


def rule_key(kind: str, rule: str | Pin | Boost) -> str:
    """The same for every spelling of one rule."""
    if isinstance(rule, Pin):
        key = f"{kind}\t{fold(rule.prefix)}\t{fold(rule.text)}"
        return f"{key}\t{rule.id}\t{rule.language}" if rule.id or rule.language else key
    return f"{kind}\t{rule.id}\t{rule.filter}" if isinstance(rule, Boost) else f"{kind}\t\t{fold(rule)}"


class Rules(BaseModel, frozen=True):
    """A collection's rules."""

    blocks: tuple[str, ...] = ()  # no suggestion may hold one of these words or phrases
    exact: tuple[str, ...] = ()  # no suggestion may be one of these
    pins: tuple[Pin, ...] = ()
    boosts: tuple[Boost, ...] = ()
    synonyms: tuple[str, ...] = ()  # lines in Solr's format. They add to those of the build.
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
        return {rule_key(kind, rule) for kind in KINDS for rule in getattr(self, kind)}

    def without(self, keys: Container[str]) -> "Rules":
        kept = {
            kind: [one for one in getattr(self, kind) if rule_key(kind, one) not in keys] for kind in KINDS
        }
        return Rules.model_validate(kept)

    def plus(self, other: "Rules") -> "Rules":
        new = other.without(self.rule_keys())
        both = {kind: getattr(self, kind) + getattr(new, kind) for kind in KINDS}
        return Rules.model_validate(both | {kind: sorted(both[kind]) for kind in ("blocks", "exact")})

    def __len__(self) -> int:
        return sum(len(getattr(self, kind)) for kind in KINDS)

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
