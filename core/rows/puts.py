"""From the rows that an operator puts to changes. A row is read as the live version's build read its own."""

from collections.abc import Callable, Mapping
from math import isfinite
from typing import Any

import msgspec

from core.changes import MAX_POSTINGS, Change, Name
from core.index.entries import all_words
from core.index.names import comparable, facet_value, locales_of, scope_tag
from core.rows import cells
from core.rows.cells import BAD_COUNT, BAD_SCOPE, BadCellError, as_cell
from core.rows.columns import ALWAYS_PUBLISHED, TERM_ROLES, scope_lookalikes
from core.rows.conditions import conditions_of
from core.rows.paths import ends_early, values_at
from core.rows.schema import KIND, Schema
from core.rows.synonyms import Synonyms
from core.sources import Role
from core.text.folding import identity

_ABSENT: Any = object()
_KEEP_PRIVATE = "it names no scope, so it would be public; give its scope"


class PutReader:
    """Reads rows, and notes the keys that it had no use for."""

    def __init__(self, schema: Schema, is_private: Callable[[str], bool]) -> None:
        """`is_private` says whether a row with that id must name its scope."""
        self._schema, self._is_private = schema, is_private
        self._synonyms, self._conditions = Synonyms(schema.synonyms), conditions_of(schema.where)
        self._published = {key: key for key in ALWAYS_PUBLISHED} | schema.data
        columns = [
            *schema.columns.values(),
            *self._published.values(),
            *schema.facets.values(),
            *schema.scope_columns,
        ]
        known = [*TERM_ROLES, "scopes", "data", *self._published, *schema.facets, *self._conditions, *columns]
        self._known = {_key(name) for column in known for name in (column, column.partition(".")[0])}
        self.left_out: set[str] = set()

    def rename(self, columns: Mapping[Role, str]) -> None:
        """For rows whose columns are named otherwise than in the build."""
        self._schema = self._schema.model_copy(update={"columns": {**self._schema.columns, **columns}})
        self._known.update(map(_key, columns.values()))

    def columns_of(self, role: Role) -> list[str]:
        """The keys that may have a role, the likeliest first."""
        others = ["scopes", *self._schema.scope_columns] if role == "scope" else []
        return [self._schema.columns.get(role, role), role, *others]

    def change_of(self, given: Mapping[str, Any]) -> Change:
        """A row that fails the build's `--where` is a delete."""
        row = {_key(key): value for key, value in given.items()}
        role = {name: _first(row, *self.columns_of(name)) for name in TERM_ROLES}
        unused = [key for key in given if _key(key) not in self._known]
        self.left_out.update(unused)
        texts, kind = cells.texts_in(_text(role["text"])), self._kind(row)
        row_id = self._id(role["id"], texts, kind)
        says_anything = texts or any(_text(_first(row, column)).strip() for column in self._conditions)
        if says_anything and not self._is_wanted(row):
            return Change(row_id)
        if not texts:
            raise BadCellError(f"it has no text; give one as {self.columns_of('text')[0]!r}")
        change = Change(
            row_id,
            [self._name(text, _count(role["count"], weight), role["aliases"]) for text, weight in texts],
            row_id="" if [identity(text) for text, _ in texts] == [row_id] else row_id,
            data=self._data(row, kind),
            facets=self._facets(row, kind),
            scopes=self._scopes(row_id, kind, row, [*unused, *_nested_keys(given, self._known)]),
            locales=tuple(locales_of(_text(role["language"]), _text(role["region"]))),
        )
        if change.postings > MAX_POSTINGS:
            raise BadCellError(
                f"its texts, times its locales, times its scopes and facet values, are over {MAX_POSTINGS:,}"
            )
        return change

    def _kind(self, row: Mapping[str, Any]) -> str:
        """As its source spells it, if the sources name kinds."""
        schema = self._schema
        if not (schema.kind or schema.other_kinds):
            return ""
        given = _text(_first(row, KIND)).strip() or schema.kind
        return next(
            (one for one in (schema.kind, *schema.other_kinds) if comparable(one) == comparable(given)), given
        )

    def _id(self, given: Any, texts: list[tuple[str, int | None]], kind: str) -> str:
        if isinstance(given, dict | list | bool):
            raise BadCellError("its id is neither a text nor a number")
        if not (row_id := cells.id_in(_name_of(given))) and len(texts) != 1:
            raise BadCellError("it needs an id, or just one text to stand for it")
        return self._schema.qualified(kind, row_id or identity(texts[0][0]))

    def _is_wanted(self, row: Mapping[str, Any]) -> bool:
        found = ((_first(row, column), condition) for column, condition in self._conditions.items())
        return all(value is _ABSENT or condition.holds(as_cell(value)) for value, condition in found)

    def _name(self, text: str, count: float, given_aliases: Any) -> Name:
        aliases = self._synonyms.with_variants(text, cells.aliases_in(_text(given_aliases)))
        return Name(text, count, aliases, all_words(text, aliases)[1])

    def _data(self, row: Mapping[str, Any], kind: str) -> str:
        found = ((key, _first(row, column, key)) for key, column in self._published.items())
        data = {key: value for key, value in found if _text(value).strip()}
        if isinstance(row.get("data"), dict) and "data" not in map(_key, self._published.values()):
            data |= row["data"]
        return cells.sendable(msgspec.json.encode(data | ({KIND: kind} if kind else {})).decode())

    def _facets(self, row: Mapping[str, Any], kind: str) -> tuple[str, ...]:
        found = ((name, _text(_first(row, column, name))) for name, column in self._schema.facets.items())
        return tuple(sorted({*cells.facets_in(found), *([facet_value(KIND, kind)] if kind else ())}))

    def _scopes(
        self, row_id: str, kind: str, row: Mapping[str, Any], other_keys: list[str]
    ) -> tuple[str, ...]:
        columns = self.columns_of("scope")
        if any(
            ends_early(row.get(_key(head)), steps) for head, *steps in (one.split(".") for one in columns)
        ):
            raise BadCellError(BAD_SCOPE)
        # Many programs write null for a field that was never set, so that does not say "public".
        given = [value for column in columns if (value := _first(row, column)) not in (_ABSENT, None)]
        if cell := next(filter(None, map(_name_of, given)), ""):
            if not (scopes := cells.scopes_in(cell)):
                raise BadCellError(BAD_SCOPE)
            return tuple(sorted(map(scope_tag, scopes)))
        if lookalikes := scope_lookalikes(other_keys, ()):
            raise BadCellError(
                f"{lookalikes[0][:40]!r} may say who can see it; name that `scope`, or leave it out"
            )
        if not given and (kind in self._schema.scoped_kinds or self._is_private(row_id)):
            raise BadCellError(f"{_KEEP_PRIVATE}, or an empty text to make it public")
        if kind in self._schema.scoped_kinds and kind not in self._schema.unscoped_kinds:
            raise BadCellError(_KEEP_PRIVATE)
        return ()


def _key(name: str) -> str:
    return name.strip().casefold()


def _first(row: Mapping[str, Any], *columns: str) -> Any:
    """The value of the first of these that the row has. `a.b` reaches into an object."""
    for column in columns:
        if _key(column) in row:
            return row[_key(column)]
        head, *steps = column.split(".")
        value = row.get(_key(head), _ABSENT)
        for at, step in enumerate(steps):
            if isinstance(value, list):
                value = values_at(value, steps[at:]) or _ABSENT
                break
            value = value.get(step, _ABSENT) if isinstance(value, dict) else _ABSENT
        if value is not _ABSENT:
            return value
    return _ABSENT


def _nested_keys(row: Mapping[str, Any], known: set[str]) -> list[str]:
    nested = (f"{key}.{inner}" for key, value in row.items() if isinstance(value, dict) for inner in value)
    return [path for path in nested if _key(path) not in known]


def _text(value: Any) -> str:
    return "" if value is _ABSENT else as_cell(value)


def _name_of(value: Any) -> str:
    """An id or a scope. pandas saves the id 42 as the number 42.0."""
    return _text(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _count(given: Any, weight: int | None) -> float:
    try:
        count = float(_text(given).strip() or (1 if weight is None else weight))
    except ValueError:
        raise BadCellError(BAD_COUNT) from None
    if not (isfinite(count) and count >= 0):
        raise BadCellError(BAD_COUNT)
    return count
