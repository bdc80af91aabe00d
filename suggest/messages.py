"""Message search's operators: `from:@ann`, `in:#ops`, `@ann` and `#ops`. Each suggestion is the whole new text."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from core.index.names import AUTHOR, CHANNEL, facet_value
from core.index.shortlist import Shortlist
from core.text.folding import clean
from suggest import reply, slots
from suggest.overlays import Overlays
from suggest.query import Filters, Query, Typed
from suggest.score import Candidate, Pool
from suggest.search import Answers, Search

_OPERATOR = re.compile(r"(?<!\S)(?:(from:|in:)[@#]?|([@#]))(\S*)", re.IGNORECASE)
_SAID = tuple(facet_value("kind", kind) for kind in ("file", "link", "phrase"))


def has_operators(text: str) -> bool:
    return bool(_OPERATOR.search(text))


class MessageSearch:
    """It is used as a `Search` is, and makes one for the part of the text that is being typed."""

    def __init__(self, overlays: Overlays, query: Query) -> None:
        self._overlays, self._query, text = overlays, query, query.text
        operators = list(_OPERATOR.finditer(text))
        if (last := operators[-1]).end() == len(text):
            mark = _mark(last)
            self._head = text[: last.start()].lstrip() + (last[1] or "")
            kind = facet_value("kind", "person" if mark == "@" else "channel")
            part = replace(query, text=mark + last[3], filters=((kind,),))
        else:
            narrowing = [(one, value) for one in operators if (value := self._facet_value(one))]
            self._head = "".join(f"{one[0]} " for one, _ in narrowing)
            for one, _ in reversed(narrowing):
                text = text[: one.start()] + text[one.end() :]
            rest = clean(text) + " " * (bool(clean(text)) and text[-1].isspace())
            part = replace(
                query, text=rest, filters=query.filters + _filters([value for _, value in narrowing])
            )
        self._search = Search(overlays, part)
        self.questions = self._search.questions

    def finish(self, answers: Answers | None = None, history: Shortlist | None = None) -> list[Candidate]:
        overlays, query = self._overlays, self._query
        leading = slots.fill(Pool(), overlays, query, Typed(query.text), history)
        found = {one.entry.text: one for one in leading}
        for candidate in map(self._whole, self._search.finish(answers)):
            if not overlays.rules.blocks_text(candidate.entry.text):
                found.setdefault(candidate.entry.text, candidate)
        return list(found.values())[: query.size]

    def threshold(self, suggestions: Sequence[Candidate]) -> None:
        """Any change may alter the list."""

    def _facet_value(self, operator: re.Match[str]) -> str | None:
        """None for a bare `#123` or `@all` that names nothing, and so is a part of the text."""
        mark, name = _mark(operator), operator[3]
        entry = self._overlays.find(mark + name, Query("", scopes=self._query.scopes))
        if not (name and (entry or operator[1])):
            return None
        if mark == "#":
            return facet_value(CHANNEL, name)
        return facet_value(AUTHOR, str((entry.data or {}).get("id", name)) if entry else name)

    def _whole(self, candidate: Candidate) -> Candidate:
        shown, length = reply.public(candidate), len(self._head)
        spans = [(start + length, end + length) for start, end in shown["highlights"]]
        if length and spans and spans[0][0] == length:
            spans[0] = 0, spans[0][1]
        elif length:
            spans.insert(0, (0, len(self._head.rstrip())))
        entry = replace(candidate.entry, text=self._head + candidate.entry.text)
        return replace(candidate, entry=entry, match=shown["match"], highlights=spans)


def _mark(operator: re.Match[str]) -> str:
    return operator[2] or ("@" if operator[1].lower() == f"{AUTHOR}:" else "#")


def _filters(values: list[str]) -> Filters:
    """Several people are alternatives, and so are several channels."""
    each = (
        tuple(sorted({value for value in values if value.startswith(facet)})) for facet in (AUTHOR, CHANNEL)
    )
    return (*filter(None, each), _SAID) if values else ()
