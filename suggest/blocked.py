"""The entries that blocks stop, as a bitmap."""

from collections.abc import Sequence

from pyroaring import BitMap

from core.index.keys import WORD, keys_in_a_row
from core.index.postings import NOTHING, Bitmap
from core.index.segment import Segment
from core.rules import Rules
from core.text.folding import fold
from core.text.patterns import is_pattern, longest_piece, unescaped
from core.text.words import placed_words
from suggest.changes import Changes
from suggest.reader import Reader


def blocked_entries(
    reader: Reader, rules: Rules, changes: Changes, earlier: tuple[Rules, Changes, Bitmap] | None
) -> Bitmap:
    """Only the entries that are new, or hold the words of a block that came or went, are judged again."""
    old_rules, old_changes, old_blocked = earlier or (Rules(), changes, NOTHING)
    blocked, changed_blocks = BitMap(old_blocked), rules.changed_since(old_rules)
    unjudged: dict[Segment, Bitmap] = dict.fromkeys(
        (*reader.segments, changes.public, changes.private), NOTHING
    )
    if rules.blocks or rules.exact:
        unjudged[changes.public] = changes.public_numbers - old_changes.public_numbers
        unjudged[changes.private] = changes.private_numbers - old_changes.private_numbers
    for segment, new in unjudged.items():
        affected = _may_stop(segment, changed_blocks) if changes or segment in reader.segments else NOTHING
        for rank in new | affected:
            entry = segment.entry(rank)
            (blocked.add if rules.blocks_entry(entry.text, entry.aliases) else blocked.discard)(rank)
    return blocked


def was_left_out(reader: Reader, block: str) -> bool:
    """Whether the version's build left out rows for blocks, and the version has nothing that this one stops."""
    stops = Rules(blocks=(block,), exact=(block,)).blocks_entry
    entries = (segment.entry(rank) for segment in reader.segments for rank in _may_stop(segment, [block]))
    return bool(reader.manifest.blocked_rows) and not any(stops(one.text, one.aliases) for one in entries)


def _may_stop(segment: Segment, blocks: Sequence[str]) -> Bitmap:
    """The entries that those blocks may stop."""
    holders = [_holders(segment, fold(unescaped(block))) for block in blocks]
    if pieces := {longest_piece(block) for block in blocks if is_pattern(block)}:
        holders.append(segment.words.containing(WORD, pieces))
    return BitMap.union(BitMap(), *holders)


def _holders(segment: Segment, folded: str) -> Bitmap:
    if not (words := [word.text for word in placed_words(folded)]):
        return BitMap.union(BitMap(), *(segment.spelled(locale, folded) for locale in segment.locales))
    first, *others = keys_in_a_row(words, is_open=False)
    holders = segment.words.exactly(first)
    for key in others:
        holders = holders & segment.words.exactly(key) if holders else holders
    return holders
