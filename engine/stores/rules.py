"""Blocks, pins, boosts and synonyms, stored as one document for each collection.

The document also says which rules were lifted, and when. So a node can tell a rule that the operator
lifted from one that the engine lost.
"""

from collections.abc import Callable, Iterable
from itertools import filterfalse, islice

from pydantic import BaseModel

from core.errors import ForetypeError
from core.limits import MAX_QUERY_CHARS
from core.merchandising import Boost, Pin
from core.rules import (
    KINDS,
    MAX_BLOCKS,
    MAX_BOOSTS,
    MAX_PATTERNS,
    MAX_PINS,
    MAX_SYNONYMS,
    Rules,
    StoredRules,
    rule_key,
)
from core.synonyms import checked_line
from core.text.folding import clean, fold
from core.text.patterns import is_pattern
from core.text.words import words_of
from engine.stores.state import State, Stored

MAX_CHARS = 1_000


def rules_id(collection: str) -> str:
    return f"rules.{collection}"


class Revision(BaseModel):
    """The rules as the engine holds them at one moment."""

    rules: StoredRules = Rules()
    changed: float = 0.0  # the engine's time. Each revision's is later than the one before.
    lifted: list[tuple[str, float]] = []  # rules' keys, each with the time that it was lifted, latest first

    def lost(self, known: Rules, since: float) -> Rules:
        """Of the rules that held at the time `since`, those that are gone though nobody lifted them."""
        # Spellings are compared first, since keys are slow to work out for many rules.
        gone = Rules.model_validate(
            {
                kind: list(filterfalse(set(getattr(self.rules, kind)).__contains__, getattr(known, kind)))
                for kind in KINDS
            }
        )
        unlifted = gone.without({key for key, at in self.lifted if at > since}) if gone else gone
        return unlifted.without(self.rules.rule_keys()) if unlifted else unlifted


class RuleBook:
    """Reads and changes one collection's rules. Each change returns how many it added or removed."""

    def __init__(self, state: State, collection: str) -> None:
        self._state, self._id = state, rules_id(collection)

    def read(self) -> Rules:
        return self.revision().rules

    def revision(self) -> Revision:
        return _revision(self._state.read(self._id))

    def block(self, texts: Iterable[str], *, exact: bool) -> int:
        new = tuple({fold(text): text for text in map(_checked, texts)}.values())
        if not exact and (wordless := [text for text in new if not words_of(fold(text))]):
            raise ForetypeError(
                f"{wordless[0]!r} holds no word. Make it an exact block, to stop that very suggestion."
            )
        return self.add(Rules(exact=new) if exact else Rules(blocks=new))

    def unblock(self, texts: Iterable[str], *, exact: bool | None) -> int:
        """With None, it lifts a block of either kind. If a text has both, the exact one stays."""
        phrases = set(map(fold, self.read().blocks)) if exact is None else set()

        def kinds(text: str) -> list[str]:
            if exact is None and fold(text) not in phrases:
                return ["exact", "blocks"]
            return ["exact" if exact else "blocks"]

        return self._lift({rule_key(kind, text) for text in texts for kind in kinds(text)})

    def pin(self, given: Pin) -> int:
        """Pinning it again changes only the fields that are given. An end that has passed is not kept."""
        if given.id and given.text:
            raise ForetypeError("A pin has a text or an id, but not both.")
        named = {"prefix": fold(given.prefix), "text": "" if given.id else _checked(given.text)}
        key, now, rules = rule_key("pins", given), self._state.now(), self.read()
        known = next((one for one in rules.pins if rule_key("pins", one) == key), given)
        if known.end and known.end.timestamp() <= now:
            known = known.model_copy(update={"start": None, "end": None})
        pin = known.model_copy(update=given.model_dump(exclude_unset=True) | named)
        if pin.end and pin.end.timestamp() <= max(now, pin.start.timestamp() if pin.start else 0):
            raise ForetypeError("The pin's end has passed, or is not after its start.")
        if len(pin.prefix) > MAX_QUERY_CHARS:
            raise ForetypeError(f"Nobody can type a prefix of over {MAX_QUERY_CHARS} characters.")
        if rules.blocks_text(pin.text):
            raise ForetypeError("That text is blocked, and a block overrides a pin. Unblock it first.")
        return self._replace(Rules(pins=(pin,)))

    def unpin(self, given: Pin) -> int:
        """With neither a text nor an id, it removes all the pins for the prefix."""
        if given.text or given.id:
            return self._lift({rule_key("pins", given)})
        return self._lift(
            {rule_key("pins", one) for one in self.read().pins if one.prefix == fold(given.prefix)}
        )

    def boost(self, boost: Boost) -> int:
        return self._replace(Rules(boosts=(boost,)))

    def unboost(self, boost: Boost) -> int:
        return self._lift({rule_key("boosts", boost)})

    def add_synonyms(self, lines: Iterable[str]) -> int:
        return self.add(_synonyms(lines))

    def remove_synonyms(self, lines: Iterable[str]) -> int:
        return self._lift({rule_key("synonyms", line) for line in lines})

    def set_synonyms(self, lines: Iterable[str]) -> None:
        """In place of all that there are."""
        new = _synonyms(lines)
        gone = Rules(synonyms=self.read().synonyms).rule_keys() - new.rule_keys()
        self._change(lambda rules: rules.without(gone).plus(new), lifting=gone)

    def _replace(self, new: Rules) -> int:
        """A rule that stays the same keeps its place."""

        def replaced(rules: Rules) -> Rules:
            is_known = {*new.pins, *new.boosts} <= {*rules.pins, *rules.boosts}
            return rules if is_known else rules.without(new.rule_keys()).plus(new)

        return self._change(replaced, lifting=set())

    def add(self, other: Rules) -> int:
        return self._change(lambda rules: rules.plus(other), lifting=set())

    def _lift(self, keys: set[str]) -> int:
        """Even a rule that the engine does not hold is noted as lifted, since nodes may remember it."""
        return self._change(lambda rules: rules.without(keys), lifting=keys)

    def _change(self, change: Callable[[Rules], Rules], lifting: set[str]) -> int:
        while True:
            stored = self._state.read(self._id)
            before = _revision(stored)
            after = change(before.rules)
            if len(after.blocks) + len(after.exact) > MAX_BLOCKS or len(after.pins) > MAX_PINS:
                raise ForetypeError(f"A collection may have {MAX_BLOCKS:,} blocks and {MAX_PINS:,} pins.")
            if len(after.boosts) > MAX_BOOSTS or len(after.synonyms) > MAX_SYNONYMS:
                raise ForetypeError(
                    f"A collection may have {MAX_BOOSTS:,} boosts and {MAX_SYNONYMS:,} live synonyms."
                )
            if sum(map(is_pattern, after.blocks + after.exact)) > MAX_PATTERNS:
                raise ForetypeError(f"At most {MAX_PATTERNS:,} blocks may be patterns with `*`.")
            if after == before.rules and not lifting:
                return 0
            now = max(self._state.now(), before.changed + 0.001)
            earlier = ((key, at) for key, at in before.lifted if key not in lifting)
            lifted = [*((key, now) for key in sorted(lifting)), *islice(earlier, MAX_BLOCKS)]
            if self._state.write(
                self._id, {**after.model_dump(mode="json"), "changed": now, "lifted": lifted}, stored
            ):
                return abs(len(after) - len(before.rules))


def _revision(stored: Stored | None) -> Revision:
    return Revision.model_validate({**stored.body, "rules": stored.body}) if stored else Revision()


def _synonyms(lines: Iterable[str]) -> Rules:
    return Rules(synonyms=tuple({fold(line): checked_line(line.strip()) for line in lines}.values()))


def _checked(text: str) -> str:
    if not fold(text) or len(text) > MAX_CHARS:
        raise ForetypeError(f"A block or pin needs a text of 1 to {MAX_CHARS:,} characters.")
    return clean(text)
