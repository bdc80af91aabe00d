"""The edits and deletions that exports log, as withdrawals for the versions that still have the old wording."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import inf

from core.changes import Change
from core.index.names import scope_tag
from core.text.folding import identity
from indexer.context import Reading
from indexer.messages.message import Notices, author_facet, place_facet, publishable
from indexer.messages.words import possible_phrases
from indexer.tally import Tally


def new_retractions(reading: Reading, notices: Notices) -> list[Change]:
    """Those that the ledger lacks, or has with less detail."""
    known = {(one.id, one.edited): one for one in reading.ledger.wide() if one.subject == "message"}
    return [
        one
        for one in _retractions(reading, notices)
        if not (earlier := known.get((one.id, one.edited)))
        or (earlier.phrases is None and one.phrases is not None)
    ]


def _retractions(reading: Reading, notices: Notices) -> Iterator[Change]:
    """An edit takes back only the phrases that the new wording lacks."""
    ids = [one.id for one, _ in notices.retractions]
    kept: dict[str, set[str]] = defaultdict(set)
    for key, text, links in reading.workspace.stream(
        "SELECT id, text, links FROM messages WHERE id IN ?", [ids]
    ):
        kept[key] |= _phrases(text, links)
    cleaned = publishable((one for one, _ in notices.retractions), Tally())
    for message, (_, has_text) in zip(cleaned, notices.retractions, strict=True):
        yield Change(
            message.id,
            facets=(place_facet(message),),
            subject="message",
            author=scope_tag(author_facet(message)),
            phrases=frozenset(_phrases(message.text, message.links) - kept[message.id]) if has_text else None,
            edited=None if message.edited == inf else message.edited,
        )


def _phrases(text: str, links: Iterable[str]) -> set[str]:
    return {scope_tag(identity(phrase)) for phrase in (*possible_phrases(text), *links)}
