"""Messages as rows: phrases, links and attachments by their authors and recency, and channels and people."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from operator import attrgetter

import msgspec
from msgspec.structs import replace

from core.index.entries import DERIVED
from core.index.names import AUTHOR, facet_value
from core.rows.row import Row
from core.safety.screen import Screen
from core.settings import CollectionSettings
from core.sources import Source
from core.text.folding import clean, identity
from indexer.context import Reading
from indexer.messages import counting, loading
from indexer.messages.counting import Said
from indexer.messages.message import MAX_NAME_CHARS
from indexer.messages.phrases import chosen
from indexer.messages.retractions import new_retractions
from indexer.messages.words import SmallWords
from indexer.tally import Tally
from indexer.workspace import Workspace

_SCHEME = re.compile(r"^(?:\w+://)?(?:www\.)?")


def read_messages(reading: Reading, sources: list[Source]) -> Iterator[Row]:
    """Their scopes are tags."""
    workspace, settings = reading.workspace, reading.collection
    is_open = all(source.public for source in sources)
    noticed = new_retractions(reading, loading.load(reading, sources))
    reading.noticed += reading.ledger.add(replace(one, at=reading.facts.sources_read_at) for one in noticed)
    closings = (change for change in reading.ledger.wide() if change.subject == "channel")
    loading.close_channels(workspace, loading.still_closed(workspace, closings))
    for sample, said in said_in(workspace, settings, settings.min_users, reading.tally):
        rows = chain(
            name_rows(workspace),
            (row_of(one) for one in said if may_publish(one, settings.min_users, is_open)),
        )
        yield from screened(rows, Screen(settings, sample, reading.vouched), reading.tally, is_open=is_open)


def said_in(
    workspace: Workspace, settings: CollectionSettings, min_authors: int, tally: Tally
) -> Iterator[tuple[list[str], Iterator[Said]]]:
    """For the public messages and then the private ones: a sample of their texts, and what is worth suggesting."""
    for private in (False, True):
        if sample := counting.choose_part(workspace, settings, private=private):
            small_words = SmallWords(sample)
            said = counting.all_said(
                workspace, small_words, 1 if private else min_authors, settings.min_users
            )
            yield (
                sample,
                (
                    one
                    for _, some in groupby(said, attrgetter("scope"))
                    for one in chosen(some, small_words, tally)
                ),
            )


def may_publish(said: Said, min_authors: int, is_open: bool) -> bool:
    """One person attaches a file. Its name needs no more, unless callers need no token."""
    authors = sum(facet.startswith(f"{AUTHOR}:") for facet in said.facets)
    return bool(said.scope) or authors >= min_authors or (said.kind == "file" and not is_open)


def screened(rows: Iterable[Row], screen: Screen, tally: Tally, *, is_open: bool) -> Iterator[Row]:
    for row in rows:
        if objection := screen.objection(row.text, keeps_links=not is_open):
            tally.add_objection(objection, row)
        else:
            yield row


def row_of(said: Said) -> Row:
    bare = _SCHEME.sub("", said.text) if said.kind == "link" else said.text
    row = _row(said.text, said.weight, said.scope, said.kind, said.facets, {}, said.moment)
    return row._replace(aliases=(bare,)) if bare and bare != said.text else row


def name_rows(workspace: Workspace) -> Iterator[Row]:
    """The channels and people of the view `recent`."""
    weight, operators = "round(sqrt(sum(worth)) / 10, 6), coalesce(max(moment), 0)", set()
    for scope, channel, channel_id, count, moment in workspace.stream(
        f"SELECT scope, channel, min(channel_id), {weight} FROM recent WHERE channel <> '' GROUP BY ALL"
    ):
        operators.add((scope, "in:"))
        yield _row(f"#{channel}", count, scope, "channel", [], {"id": channel_id}, moment)
    for scope, author, facet, given, others, count, moment in workspace.stream(f"""
        SELECT scope, author, author_facet, name, max(other_names), {weight} FROM recent
        WHERE length(name) BETWEEN 1 AND {MAX_NAME_CHARS} GROUP BY ALL
    """):
        if name := clean(given).lstrip("@"):
            operators.add((scope, "from:"))
            aliases = {
                f"@{other}" for one in others if (other := clean(one[:MAX_NAME_CHARS])) not in ("", name)
            }
            yield _row(f"@{name}", count, scope, "person", [facet], {"id": author}, moment)._replace(
                aliases=tuple(sorted(aliases))
            )
    yield from (_row(operator, 1, scope, "operator", [], {}, 0) for scope, operator in sorted(operators))


def _row(
    text: str, weight: float, scope: str, kind: str, facets: list[str], more: dict[str, str], moment: float
) -> Row:
    """A private row has an id of its own, so that an update of one scope leaves the others alone."""
    return Row(
        text,
        round(weight, 6),
        "" if kind == "phrase" else msgspec.json.encode({"kind": kind} | more).decode(),
        scope=scope,
        origin="counted",
        facets=(facet_value("kind", kind), *facets),
        row_id=scope and f"{DERIVED}{scope}{DERIVED}{identity(text)}",
        written_at=moment,
    )
