"""Why a text is, or is not, suggested. The answers come from the search and from the build's own record."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from app.fallback.context import RequestContext
from app.live.collection import Collection
from core.index.entries import Entry
from core.index.left_out import MAX_RECORDS, reasons_for
from core.index.symbols import Symbol
from core.limits import MAX_QUERY_CHARS, MAX_SIZE
from core.rules import Rules
from core.safety.junk import is_junk
from core.safety.screen import Screen
from core.text.folding import fold
from suggest.overlays import Overlays
from suggest.query import Query
from suggest.score import Suggestion

_QUALIFIER = re.compile(r"::|\.")


def reasons(served: Collection, text: str, language: str = "", scopes: tuple[str, ...] = ()) -> Iterator[str]:
    overlays, query = served.overlays, Query(text[:MAX_QUERY_CHARS], MAX_SIZE, scopes=scopes)
    if entry := _entry_for(served, query, text):
        kind = "public entry" if _entry_for(served, replace(query, scopes=()), text) else "private entry"
        yield f"Suggested: it is the {kind} {entry.text!r} of the live version."
    elif found := _place_of(served, replace(query, text=query.text[:-1]), text):
        yield f"Suggested: it is no entry, but is {found[1].match} while it is being typed."
    elif block := _block_on(served.rules, text, hidden := overlays.hidden_entry(text)):
        yield _blocked(block)
    elif _is_private(overlays, text):
        yield "Not suggested here: it is a private entry. Only callers with its scope see it, so try that scope."
    elif hidden:
        yield f"Not suggested: its id {hidden.id!r} was deleted, or put with another text or scope."
    elif overlays.is_withdrawn(text, scopes):
        yield "Not suggested: it was deleted, renamed or made private. A newer row with that text brings it back."
    elif recorded := reasons_for(text, served.reader.manifest.left_out):
        yield f"Not suggested: the build left it out ({'; '.join(recorded)})."
    else:
        manifest = served.reader.manifest
        is_screened = manifest.has_searches or manifest.has_messages
        objections = list(_objections(served.reader.screen, text, language))
        if not (is_screened and objections):
            yield from _no_entry(overlays, text)
        yield from objections


def reasons_before_a_build(rules: Rules, screen: Screen, text: str, language: str) -> list[str]:
    if block := _block_on(rules, text, None):
        return [_blocked(block)]
    return list(_objections(screen, text, language)) or ["No filter or block stops it."]


def reasons_in_a_list(served: Collection, query: Query, wanted: str) -> list[str]:
    """Why one query's list has the wanted text, or lacks it."""
    if found := _place_of(served, replace(query, size=MAX_SIZE), wanted):
        place = found[0]
        return [
            f"It is in place {place}."
            if place <= query.size
            else f"It matches, but would be in place {place}."
        ]
    whole = replace(query, text=wanted[:MAX_QUERY_CHARS], size=MAX_SIZE)
    if _entry_for(served, whole, wanted):
        return [
            f"It is an entry, but the typed text does not find it among the first {MAX_SIZE}. A synonym or a pin would."
        ]
    if _entry_for(served, replace(whole, filters=()), wanted):
        return ["It is an entry, but does not meet the filters."]
    return list(reasons(served, wanted, scopes=query.scopes))


def _entry_for(served: Collection, query: Query, text: str) -> Entry | None:
    """The search knows other spellings, qualified names, and the entries that only the engine holds."""
    found = _place_of(served, query, text)
    return served.overlays.find(text, query) or (
        found[1].entry if found and found[1].entry.rank >= 0 else None
    )


def _place_of(served: Collection, query: Query, text: str) -> tuple[int, Suggestion] | None:
    listed = list(enumerate(served.answer(query, RequestContext()), 1))
    same = [(place, one) for place, one in listed if one.text == text]
    return next(iter(same or [(place, one) for place, one in listed if _is_spelled(one.entry, text)]), None)


def _is_spelled(entry: Entry, text: str) -> bool:
    """A name in code may have its module and its classes before it."""
    if (is_same := fold(entry.text) == fold(text)) or not entry.variant:
        return is_same
    symbol, wanted = Symbol.of(entry.text, entry.variant, entry.data or {}), _QUALIFIER.split(fold(text))
    return list(map(fold, [*symbol.qualifiers, symbol.name]))[-len(wanted) :] == wanted


def _is_private(overlays: Overlays, text: str) -> bool:
    private = (segment for segment in overlays.segments if segment.is_private)
    return any(
        number not in overlays.hidden.get(one, ())
        for one in private
        for number in one.spelled("", fold(text))
    )


def _objections(screen: Screen, text: str, language: str) -> Iterator[str]:
    if objection := screen.objection(text, language):
        words = f": {objection.offending_words}" if objection.offending_words else ""
        yield f"Dropped from searches and messages: {objection.reason}{words}."
        if words:
            yield "If it is harmless, add the word or phrase to the collection's `allow`."
    elif is_junk(text):
        yield "Dropped from searches: a single letter, or what a broken page sends."


def _no_entry(overlays: Overlays, text: str) -> Iterator[str]:
    """Nothing is known of it, so this only says what an entry needs."""
    manifest = overlays.reader.manifest
    yield "It is no entry of the live version. No filter or block stops it."
    if manifest.has_messages:
        yield (
            f"A phrase needs {manifest.min_users} authors in open channels, and only a few words within one clause. "
            "Those that are everyday talk, or part of a longer one, are left out however many wrote them."
        )
    elif manifest.private_searches and manifest.has_searches:
        yield "Searches add no entry beside private rows, code or messages: see public_searches."
    elif manifest.has_catalogue and not overlays.sight(()).is_stocked(text):
        yield "It could not be a search either, since no entry of the catalogue is that thing."
    elif manifest.has_searches:
        yield f"It needs a row in a source, or {manifest.min_users} people who searched for it and found something."
        yield "A search does not count if its person went on to a longer one within seconds."
    if conditions := manifest.row_schema.where:
        yield f"A row must also meet {', '.join(conditions)}. The build records only {MAX_RECORDS:,} that did not."


def _blocked(block: str) -> str:
    return f"Not suggested: it is blocked by {block!r}. Unblocking that lets it through."


def _block_on(rules: Rules, text: str, entry: Entry | None) -> str | None:
    names = [text, *((entry.aliases or ()) if entry else ())]
    if not any(map(rules.blocks_text, names)):
        return None
    singly = {one: Rules(blocks=(one,)) for one in rules.blocks} | {
        one: Rules(exact=(one,)) for one in rules.exact
    }
    return next(block for block, rule in singly.items() if any(map(rule.blocks_text, names)))
