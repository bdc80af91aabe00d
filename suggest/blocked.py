"""The entries that blocks stop."""

import re
from collections.abc import Iterable, Mapping, Sequence

from core.index.entry_set import EntrySet
from core.index.keys import WORD
from core.index.scan import holding_all
from core.index.segment import Segment
from core.rules import Rules
from core.text.folding import fold
from core.text.patterns import is_pattern, longest_piece, unescaped
from core.text.words import placed_words
from suggest.reader import Reader

Blocked = Mapping[Segment, EntrySet]


def blocked_entries(segments: Sequence[Segment], rules: Rules, earlier: tuple[Rules, Blocked]) -> Blocked:
    """In a segment that was known earlier, only the entries with the words of a block that came or went are judged."""
    old_rules, old_blocked = earlier
    changed, every = rules.changed_since(old_rules), rules.blocks + rules.exact
    blocked = {}
    for segment in segments if every else ():
        known = old_blocked.get(segment)
        if known is not None and not changed:
            blocked[segment] = known
            continue
        blocked[segment] = found = EntrySet(segment.size) if known is None else known.copy()
        for number in _may_stop(segment, every if known is None else changed):
            entry = segment.entry(number)
            (found.add if rules.blocks_entry(entry.text, entry.aliases) else found.discard)(number)
    return blocked


def was_left_out(reader: Reader, block: str) -> bool:
    """Whether the version's build left out rows for blocks, and the version has nothing that this one stops."""
    stops = Rules(blocks=(block,), exact=(block,)).blocks_entry
    entries = (segment.entry(number) for segment in reader.segments for number in _may_stop(segment, [block]))
    return bool(reader.manifest.blocked_rows) and not any(stops(one.text, one.aliases) for one in entries)


def _may_stop(segment: Segment, blocks: Sequence[str]) -> Iterable[int]:
    """The entries that those blocks may stop."""
    if len(blocks) > segment.size:
        return range(segment.size)
    holders = EntrySet(
        segment.size, (one for block in blocks for one in _holders(segment, fold(unescaped(block))))
    )
    if pieces := {longest_piece(block) for block in blocks if is_pattern(block)}:
        holds_a_piece = re.compile("|".join(map(re.escape, pieces))).search
        for key in filter(holds_a_piece, segment.words.keys_starting(WORD)):
            holders.add_under(segment.words, key, False)
    return holders


def _holders(segment: Segment, folded: str) -> list[int]:
    if not (keys := [WORD + word.text for word in placed_words(folded)]):
        return [number for locale in segment.locales for number in segment.spelled(locale, folded)]
    return holding_all(segment, keys)
