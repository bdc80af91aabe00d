"""From the rows that an operator puts to changes. A row is read as the live version's build read its own."""

from collections.abc import Callable, Mapping, Sequence
from math import isfinite
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from core.changes import MAX_POSTINGS, Change, Name
from core.index.entries import words_as_json
from core.index.names import GIVES, GROUP, SEARCHED, comparable, language_code, scope_tag
from core.ledger.identity import languages_of, split
from core.rows import cells
from core.rows.cells import BAD_COUNT, BAD_SCOPE, BadCellError, as_cell
from core.rows.columns import ALWAYS_PUBLISHED, TERM_ROLES, listed, marks_as_private, scope_lookalikes
from core.rows.conditions import conditions_of
from core.rows.fields import DATA, FACETS, WHERE, with_fields
from core.rows.patches import as_put
from core.rows.paths import ends_early, values_at
from core.rows.reading import RowReader
from core.rows.row import Row
from core.rows.schema import KIND, Schema
from core.sources import Role
from core.text.folding import identity

_ABSENT: Any = object()
_KEEP_PRIVATE = "it names no scope, so it would be public; give its scope"


class Standing(NamedTuple):
    """What a collection has now, as far as a put depends on it."""

    rows_of: Callable[[str], Mapping[str, Sequence[Row]]] = lambda _: {}  # those with an id, by their scopes
    may_be_private: bool = False  # whether any row must name its scope, even a new one
    may_lack_rows: bool = False  # whether some are in the engine alone


class PutReader:
    """Reads rows, and notes the keys that it had no use for."""

    def __init__(self, schema: Schema, standing: Standing) -> None:
        self._schema, self._standing = schema, standing
        self._conditions = conditions_of(schema.where)
        self._published = {key: key for key in ALWAYS_PUBLISHED} | schema.data
        columns = [
            *schema.columns.values(),
            *self._published.values(),
            *schema.facets.values(),
            *schema.scope_columns,
            *schema.gives,
            *schema.searched,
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
        row, role, unused = self._cells_of(given)
        texts, kind = cells.texts_in(_text(role["text"])), self._kind(row)
        row_id = self._id(role["id"], texts, kind)
        is_deleted = self._is_unwanted(row) and bool(texts or self._has_a_condition(row))
        has_id = bool(_name_of(role["id"]))
        scope = None if is_deleted and has_id else self._scope(row, unused)
        scopes = tuple(sorted(map(scope_tag, cells.scopes_in(scope)))) if scope else ()

        # With no id, each scope has a row of its own.
        by_scope, within = self._standing.rows_of(row_id), None if has_id else scopes or ("",)
        known = [one for tag in (scopes if within and scopes else by_scope) for one in by_scope.get(tag, ())]
        language = self._language(role["language"], known)
        target = Change(row_id, language=language_code(language or ""), within=within)
        if is_deleted and has_id:
            return target
        if not texts:
            raise BadCellError(f"it has no text; give one as {self.columns_of('text')[0]!r}")
        if not scope:
            if scope is None and (
                marked := [key for key in unused if marks_as_private(key, _text(given[key]))]
            ):
                raise BadCellError(f"its {marked[0][:40]!r} says that it is private; give its scope")
            has_private = any(one.scope for one in split(known, replace(target, within=None))[0])
            self._require_public(kind, is_said=scope is not None, is_in_doubt=has_private)
        if is_deleted:
            return target
        change = self._put(target, self._rows(row, role, kind, language))
        change = replace(change, scopes=scopes, is_unscoped=scope is None)
        if change.postings > MAX_POSTINGS:
            raise BadCellError(
                f"its texts, times its locales, times its scopes and facet values, are over {MAX_POSTINGS:,}"
            )
        return change

    def patches_of(self, given: Mapping[str, Any]) -> list[Change]:
        """For the rows with its id, in every language unless it names one."""
        row, role, unused = self._cells_of(given)
        is_marked = any(marks_as_private(key, _text(given[key])) for key in unused)
        if is_marked or self._scope(row, unused) is not None or role["region"] is not _ABSENT:
            raise BadCellError("a patch cannot change a row's scope or region, so put the whole row")
        row_id = self._id(role["id"], cells.texts_in(_text(role["text"])), kind := self._kind(row))
        language = None if role["language"] is _ABSENT else language_code(_text(role["language"]))
        known = list(
            as_put(self._standing.rows_of(row_id) or self._standing.rows_of(identity(row_id)), language)
        )
        if self._is_unwanted(row):
            deletes = [
                Change(target.id, language=target.language, within=target.within) for target, _ in known
            ]
            return deletes or [Change(row_id, language=language)]
        if not known:
            beyond = ", or it is beyond table_budget" * self._standing.may_lack_rows
            raise BadCellError(f"no entry has the id {row_id[:40]!r}{beyond}, so put the whole row")
        changes, fields = [], self._fields_in(row, role)
        for target, rows in known:
            # With no id, the text only names the row.
            text = role["text"] if "text" in fields and rows[0].row_id else rows[0].text
            if not (new := self._rows(row, {**role, "text": text}, kind, None)):
                raise BadCellError("its text is blank")
            patched = {
                (one.text, one.locale): one for one in (with_fields(old, new[0], fields) for old in rows)
            }
            change = self._put(target, list(patched.values()))
            changes.append(
                replace(
                    change,
                    data=change.data and cells.sendable(change.data),
                    patched=dict.fromkeys(fields, 0.0),
                )
            )
        return changes

    def _cells_of(self, given: Mapping[str, Any]) -> tuple[dict[str, Any], dict[Role, Any], list[str]]:
        """By their keys and by their roles, and the keys that have no use."""
        row = {_key(key): value for key, value in given.items()}
        unused = [key for key in given if _key(key) not in self._known]
        self.left_out.update(unused)
        return row, {name: _first(row, *self.columns_of(name)) for name in TERM_ROLES}, unused

    def _fields_in(self, row: Mapping[str, Any], role: Mapping[Role, Any]) -> list[str]:
        def has(*columns: str) -> bool:
            return _first(row, *columns) is not _ABSENT

        schema, own_data = self._schema, row["data"] if isinstance(row.get("data"), dict) else {}
        is_given = {
            "text": role["text"] is not _ABSENT,
            "count_": role["count"] is not _ABSENT,
            "aliases": role["aliases"] is not _ABSENT,
            WHERE: has(*self._conditions),
            **{DATA + key: has(column, key) for key, column in self._published.items()},
            **{DATA + key: True for key in own_data},
            **{f"{FACETS}{name}:": has(column, name) for name, column in schema.facets.items()},
            **{f"{FACETS}{SEARCHED}:{place}:": has(column) for place, column in enumerate(schema.searched)},
            f"{FACETS}{GROUP}:": role["group"] is not _ABSENT,
            f"{FACETS}{GIVES}:": bool(schema.gives) and all(map(has, schema.gives)),
        }
        return [field for field in is_given if is_given[field]]

    def _rows(
        self, row: Mapping[str, Any], role: Mapping[Role, Any], kind: str, language: str | None
    ) -> list[Row]:
        schema = self._schema
        facets = {name: _text(_first(row, column, name)) for name, column in schema.facets.items()}
        gives, searched, shop = (
            (schema.gives, schema.searched, schema.shop) if kind == schema.kind else ([], [], "")
        )
        return RowReader(schema, kind, list(facets), gives=gives, shop=shop).rows(
            _text(role["text"]),
            _count(role["count"]),
            _name_of(role["id"]),
            _text(role["aliases"]),
            "",
            language,
            _text(role["region"]),
            _name_of(role["group"]),
            self._data(row, kind),
            [*facets.values(), *(_text(_first(row, column)) for column in (*gives, *searched))],
        )

    def _put(self, target: Change, rows: list[Row]) -> Change:
        return replace(
            target,
            names=[name_of(row) for row in rows if not row.locale],
            row_id=rows[0].row_id,
            data=rows[0].data,
            facets=tuple(sorted(set(rows[0].facets))),
            locales=tuple(dict.fromkeys(row.locale for row in rows if row.locale)),
        )

    def _language(self, given: Any, known: Sequence[Row]) -> str | None:
        """A row that names none means the only one that its id has. None if the collection has no languages."""
        if given not in (_ABSENT, None):
            return _text(given)
        has_languages = "language" in self._schema.columns
        copies = [row for row in known if row.locale]
        languages = {one for row in known if row.origin == "listed" for one in languages_of(row, copies)}
        if has_languages and self._standing.may_lack_rows:
            raise BadCellError("it names no language, and its id may have several; give its language")
        if len(languages) > 1 and "" not in languages:
            raise BadCellError(f"its id is in the languages {listed(sorted(languages))}; give its language")
        return min(languages, default="") or ("" if has_languages else None)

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

    def _is_unwanted(self, row: Mapping[str, Any]) -> bool:
        """Many programs write null for a field that was never set, so that counts as missing."""
        found = ((_first(row, column), condition) for column, condition in self._conditions.items())
        return any(value not in (_ABSENT, None) and not one.holds(as_cell(value)) for value, one in found)

    def _has_a_condition(self, row: Mapping[str, Any]) -> bool:
        return any(_text(_first(row, column)).strip() for column in self._conditions)

    def _data(self, row: Mapping[str, Any], kind: str) -> str:
        found = ((key, _first(row, column, key)) for key, column in self._published.items())
        data = {key: value for key, value in found if _text(value).strip()}
        if isinstance(row.get("data"), dict) and "data" not in map(_key, self._published.values()):
            data |= row["data"]
        return msgspec.json.encode(data | ({KIND: kind} if kind else {})).decode()

    def _scope(self, row: Mapping[str, Any], unused: list[str]) -> str | None:
        """Its cell. That is empty if the row says that it is public, and None if it does not say."""
        columns = self.columns_of("scope")
        if any(
            ends_early(row.get(_key(head)), steps) for head, *steps in (one.split(".") for one in columns)
        ):
            raise BadCellError(BAD_SCOPE)
        given = [value for column in columns if (value := _first(row, column)) not in (_ABSENT, None)]
        if cell := next(filter(None, map(_name_of, given)), ""):
            if not cells.scopes_in(cell):
                raise BadCellError(BAD_SCOPE)
            return cell
        if lookalikes := scope_lookalikes([*unused, *_nested_keys(row, self._known)], ()):
            raise BadCellError(
                f"{lookalikes[0][:40]!r} may say who can see it; name that `scope`, or leave it out"
            )
        return "" if given else None

    def _require_public(self, kind: str, *, is_said: bool, is_in_doubt: bool) -> None:
        is_scoped = kind in self._schema.scoped_kinds
        if not is_said and (is_in_doubt or is_scoped or self._standing.may_be_private):
            raise BadCellError(f'{_KEEP_PRIVATE}, or "scope": "" to make it public')
        if is_scoped and kind not in self._schema.unscoped_kinds:
            raise BadCellError(_KEEP_PRIVATE)


def name_of(row: Row) -> Name:
    return Name(
        row.text,
        float(row.count_),
        list(row.aliases),
        words_as_json(row.text, row.aliases, sorted(set(row.facets))),
    )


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


def _count(given: Any) -> float | None:
    if not _text(given).strip():
        return None
    try:
        count = float(_text(given))
    except ValueError:
        raise BadCellError(BAD_COUNT) from None
    if not (isfinite(count) and count >= 0):
        raise BadCellError(BAD_COUNT)
    return count
