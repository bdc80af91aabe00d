"""The flags that describe a source, and their way into validated settings."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar, get_args

import click
from pydantic import BaseModel, ValidationError

from core.sources import Format, Source

Model = TypeVar("Model", bound=BaseModel)
Command = TypeVar("Command", bound=Callable[..., Any])
Option = Callable[[Any], Any]

_FLAGS = {"columns": "column", "facets": "facet", "entry_kind": "kind"}  # where they differ from the fields

READING: list[Option] = [
    click.option(
        "--column", "columns", multiple=True, metavar="ROLE=NAME", help="Name the column that has a role."
    ),
    click.option("--format", type=click.Choice(get_args(Format)), help="[default: judged from the file]"),
    click.option("--header-row", type=int, metavar="LINE", help="The line that names the columns, from 1."),
    click.option("--encoding", help="The files' encoding, if it is not UTF-8."),
    click.option(
        "--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark, if it is unclear."
    ),
]
TABLE: list[Option] = [
    *READING,
    click.option(
        "--where",
        multiple=True,
        metavar="COLUMN=VALUE",
        help="Keep only such rows. COLUMN!=VALUE leaves them out.",
    ),
]
TIMED: list[Option] = [
    *TABLE,
    click.option(
        "--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read 01/02/2024, if it is unclear."
    ),
]
LOG: list[Option] = [
    *TIMED,
    click.option(
        "--aggregated", is_flag=True, help="The log has no users, and its counts are already anonymous."
    ),
    click.option(
        "--query-param",
        metavar="NAME",
        help="The parameter that holds the query in an access log.  [default: q]",
    ),
]
REPO: Option = click.option("--repo", metavar="NAME", help="The repository's name.  [default: its folder's]")
URL_TEMPLATE: Option = click.option(
    "--url-template", metavar="URL", help="Like https://host/{repository}/blob/{commit}/{path}#L{line}."
)


def with_options(options: Iterable[Option]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(list(options)):
            command = option(command)
        return command

    return decorate


def source_of(kind: str, flags: dict[str, Any]) -> Source:
    pairs = flags.get("columns", ())
    if any("=" not in pair for pair in pairs):
        raise click.BadParameter("write it as ROLE=NAME, like text=title", param_hint="--column")
    if "" in flags.get("scope", ()):  # as from an unset variable, which must not publish private rows
        raise click.BadParameter("it is empty", param_hint="--scope")
    return validated(Source, {"kind": kind}, flags | {"columns": dict(pair.split("=", 1) for pair in pairs)})


def validated(model: type[Model], base: dict[str, Any], flags: dict[str, Any]) -> Model:
    """`base`, overridden by those of the flags that were given and belong to the model."""
    given = {name: value for name, value in flags.items() if name in model.model_fields and value is not None}
    try:
        return model.model_validate(base | given)
    except ValidationError as error:
        fault = error.errors()[0]
        flag = _FLAGS.get(field := str(fault["loc"][0]), field.replace("_", "-"))
        raise click.BadParameter(fault["msg"].removeprefix("Value error, "), param_hint=f"--{flag}") from None
