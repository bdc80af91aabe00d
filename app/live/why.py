"""Why a text is, or is not, suggested."""

from collections.abc import Iterator

from msgspec.structs import replace

from app.fallback.context import RequestContext
from app.live.collection import Collection
from core.index.entries import Entry
from core.limits import MAX_SIZE
from core.rules import Rules
from core.safety.junk import is_junk
from core.safety.screen import Screen
from core.text.folding import identity
from suggest.overlays import Overlays
from suggest.query import Query


def reasons(
    text: str, language: str, rules: Rules, screen: Screen, overlays: Overlays | None
) -> Iterator[str]:
    """`overlays` are those of the live version, if there is one."""
    shown = overlays.find(text) if overlays else None
    entry = shown or (overlays.hidden_entry(text) if overlays else None)
    if block := _block_on(rules, text, entry):
        yield f"Not suggested: it is blocked by {block!r}. `foretype unblock` lifts that."
    elif entry and not shown:
        yield f"Not suggested: its id {entry.id!r} was deleted, or put with another text or scope."
    elif entry:
        yield f"Suggested: it is the public entry {entry.text!r} of the live version."
    elif overlays and overlays.is_withdrawn(text):
        yield "Not suggested: it was deleted, renamed or made private. A newer row with that text brings it back."
    elif objection := screen.objection(text, language):
        words = f": {objection.offending_words}" if objection.offending_words else ""
        yield f"Dropped from searches and messages: {objection.reason}{words}."
        if words:
            yield "If it is harmless, add the word or phrase to the collection's `allow`."
    elif is_junk(text):
        yield "Dropped from searches: a single letter, or what a broken page sends."
    else:
        yield "No filter or block stops it."
        yield from _why_no_entry(overlays, text) if overlays else ()


def reasons_in_a_list(served: Collection, query: Query, wanted: str) -> list[str]:
    """Why one query's list has the wanted text, or lacks it."""
    overlays = served.overlays
    for size in (query.size, MAX_SIZE):
        texts = [
            identity(one.entry.text) for one in served.answer(replace(query, size=size), RequestContext())
        ]
        if identity(wanted) in texts:
            place = texts.index(identity(wanted)) + 1
            return [
                f"It is in place {place}."
                if size == query.size
                else f"It matches, but would be in place {place}."
            ]
    if overlays.find(wanted, query):
        return [
            f"It is an entry, but the typed text does not find it among the first {MAX_SIZE}. An alias or a pin would."
        ]
    if overlays.find(wanted, replace(query, filters=())):
        return ["It is an entry, but does not meet the filters."]
    return list(reasons(wanted, "", overlays.rules, overlays.reader.screen, overlays))


def _why_no_entry(overlays: Overlays, text: str) -> Iterator[str]:
    manifest = overlays.reader.manifest
    if manifest.has_messages:
        yield f"It is no public entry. A phrase needs {manifest.min_users} authors in open channels."
    elif manifest.private_searches:
        yield "It is no public entry. Searches add none beside private rows, code or messages: see public_searches."
    elif manifest.has_catalogue and not overlays.sight(()).is_stocked(text):
        yield "It is no public entry, and no entry of the catalogue holds all its words."
    else:
        yield (
            "It is no public entry of the live version. It needs a row in a source, or "
            f"{manifest.min_users} people who searched for it and found something."
        )
        if manifest.composes:
            yield "It may still be composed from runs of words: `foretype suggest` on its start shows that."
        if manifest.duplicates:
            yield "It may have been merged into a more popular form or spelling."


def _block_on(rules: Rules, text: str, entry: Entry | None) -> str | None:
    names = [text, *((entry.aliases or ()) if entry else ())]
    if not any(map(rules.blocks_text, names)):
        return None
    singly = {one: Rules(blocks=(one,)) for one in rules.blocks} | {
        one: Rules(exact=(one,)) for one in rules.exact
    }
    return next(block for block, rule in singly.items() if any(map(rule.blocks_text, names)))
