"""Message search's operators: `from:@ann`, `in:#ops`, `@ann` and `#ops`. Each suggestion is the whole new text."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from core.index.entries import Entry
from core.index.filters import Filters
from core.index.names import AUTHOR, CHANNEL, facet_value
from core.index.shortlist import Shortlist
from core.limits import MAX_SIZE
from core.text.folding import clean
from suggest import slots
from suggest.fallback import Answers
from suggest.holders import holds
from suggest.overlays import Overlays
from suggest.query import Query, Typed
from suggest.reply import CORRECTING, mended
from suggest.score import Candidate, Suggestion
from suggest.search import Search

_OPERATOR = re.compile(r"(?<!\S)(?:(from:|in:)[@#]?|([@#]))(\S*)", re.IGNORECASE)
_MORE_WORDS = re.compile(r"(?: (?![@#]|from:|in:)\S+){1,3}", re.IGNORECASE)
_WORD = re.compile(r"\S+")
_SAID = tuple(facet_value("kind", kind) for kind in ("file", "link", "phrase"))


class _Operator(NamedTuple):
    """One of them in the typed text."""

    start: int
    end: int
    keyword: str  # `from:`, `in:` or nothing
    mark: str  # `@` or `#`
    name: str


def has_operators(text: str) -> bool:
    return bool(_OPERATOR.search(text))


class MessageSearch:
    """It is used as a `Search` is, and makes one for the part of the text that is being typed."""

    def __init__(self, overlays: Overlays, query: Query) -> None:
        self._overlays, self._query, text = overlays, query, query.text
        operators = list(map(self._operator, _OPERATOR.finditer(text)))
        if (last := operators[-1]).end == len(text):
            self._head = text[: last.start].lstrip() + last.keyword
            part = self._for_names(last.mark + last.name)
        else:
            narrowing = [(one, value) for one in operators if (value := self._facet_value(one))]
            self._head = "".join(f"{text[one.start : one.end]} " for one, _ in narrowing)
            for one, _ in reversed(narrowing):
                text = text[: one.start] + text[one.end :]
            rest = clean(text) + " " * (bool(clean(text)) and text[-1].isspace())
            part = replace(
                query, text=rest, filters=query.filters + _filters([value for _, value in narrowing])
            )
        # A block may stop a text only once its operators are before it.
        self._search = Search(overlays, replace(part, size=MAX_SIZE) if overlays.rules else part)
        self.questions = self._search.questions

    def finish(self, answers: Answers | None = None, history: Shortlist | None = None) -> list[Suggestion]:
        overlays, query = self._overlays, self._query
        leading = slots.with_overlays([], overlays, query, Typed(query.text), history)
        found = {one.entry.text: one for one in leading}
        for candidate in map(self._whole, self._search.finish(answers)):
            if not overlays.rules.blocks_text(candidate.entry.text):
                found.setdefault(candidate.entry.text, candidate)
        return list(found.values())[: query.size]

    def _operator(self, found: re.Match[str]) -> _Operator:
        """A name may have spaces. It runs on as far as makes a whole name, or to the end if that may become one."""
        text, keyword = self._query.text, found[1] or ""
        mark = found[2] or ("@" if keyword.lower() == f"{AUTHOR}:" else "#")
        longer = _MORE_WORDS.match(text, found.end())
        ends = [word.end() for word in _WORD.finditer(text, found.end(), longer.end())] if longer else []
        names = {end: text[found.start(3) : end] for end in (*reversed(ends), found.end())}
        end = next((end for end, name in names.items() if self._find(mark + name)), None)
        if end is None and found[3] and len(text) in ends:
            query = self._for_names(mark + names[len(text)])
            views, terms = self._overlays.views(query), Typed(query.text).terms
            end = len(text) if terms and holds(views, *terms) else None
        return _Operator(found.start(), end := end or found.end(), keyword, mark, names[end])

    def _for_names(self, typed: str) -> Query:
        kind = facet_value("kind", "person" if typed[0] == "@" else "channel")
        return replace(self._query, text=typed, filters=((kind,),))

    def _find(self, name: str) -> Entry | None:
        return self._overlays.find(name, Query("", scopes=self._query.scopes))

    def _facet_value(self, operator: _Operator) -> str | None:
        """None for a bare `#123` or `@all` that names nothing, and so is a part of the text."""
        mark, name = operator.mark, operator.name
        entry = self._find(mark + name)
        if not (name and (entry or operator.keyword)):
            return None
        if mark == "#":
            return facet_value(CHANNEL, name)
        return facet_value(AUTHOR, str((entry.data or {}).get("id", name)) if entry else name)

    def _whole(self, found: Suggestion) -> Candidate:
        shown, length = found.shown(), len(self._head)
        spans = [(start + length, end + length) for start, end in shown.highlights]
        if length and spans and spans[0][0] == length:
            spans[0] = 0, spans[0][1]
        elif length:
            spans.insert(0, (0, len(self._head.rstrip())))
        entry = replace(found.entry, text=self._head + found.text)
        why = found.popularity, found.costs, found.score, found.read_as, found.origin, found.slot
        return Candidate(
            entry, shown.match, *why, spans, self._head + mended(found) if found.match in CORRECTING else ""
        )


def _filters(values: list[str]) -> Filters:
    """Several people are alternatives, and so are several channels."""
    each = (
        tuple(sorted({value for value in values if value.startswith(facet)})) for facet in (AUTHOR, CHANNEL)
    )
    return (*filter(None, each), _SAID) if values else ()
