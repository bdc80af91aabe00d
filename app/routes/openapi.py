"""The API description, generated from the routes and from the shapes that they declare."""

import re
from collections.abc import Callable, Mapping, Sequence
from http import HTTPStatus
from importlib.metadata import version
from typing import Any, Literal, NamedTuple, TypeVar

from flask import Flask
from pydantic import BaseModel, TypeAdapter

from app.routes.shapes import ProblemDetails
from core.settings import NAME

View = TypeVar("View", bound=Callable[..., Any])

_SECURITY: dict[str, list[dict[str, list[str]]]] = {
    "none": [],
    "optional": [{}, {"token": []}],
    "token": [{"token": []}],
    "admin": [{"admin": []}],
}
_COLLECTION = {
    "name": "collection",
    "in": "path",
    "required": True,
    "schema": {"type": "string", "pattern": f"^{NAME.pattern}$"},
    "example": "default",
}
_IN_PATH = {
    "collection": _COLLECTION,
    "id": _COLLECTION | {"name": "id", "schema": {"type": "string"}, "example": "1"},
}


class _Operation(NamedTuple):
    status: int
    content: Mapping[str, Any]  # a media type -> its shape
    errors: Sequence[int]
    query: type[BaseModel] | None
    body: TypeAdapter[Any] | None
    security: str


_operations: dict[Callable[..., Any], _Operation] = {}


def described(
    returns: Any = None,
    *,
    status: int = 200,
    errors: Sequence[int] = (),
    query: type[BaseModel] | None = None,
    body: TypeAdapter[Any] | None = None,
    security: Literal["none", "optional", "token", "admin"] = "none",
) -> Callable[[View], View]:
    """`returns` is the shape of a JSON reply, or a shape for each media type. The docstring is the summary."""
    content = returns if isinstance(returns, dict) else {"application/json": returns} if returns else {}

    def register(view: View) -> View:
        _operations[view] = _Operation(status, content, errors, query, body, security)
        return view

    return register


def document(app: Flask) -> dict[str, Any]:
    schemas: dict[str, Any] = {}

    def schema(shape: Any) -> dict[str, Any]:
        adapter = shape if isinstance(shape, TypeAdapter) else TypeAdapter(shape)
        found = adapter.json_schema(ref_template="#/components/schemas/{model}")
        schemas.update(found.pop("$defs", {}))
        return {"schema": found}

    paths: dict[str, dict[str, Any]] = {}
    for rule in app.url_map.iter_rules():
        if operation := _operations.get(view := app.view_functions[rule.endpoint]):
            [method] = (rule.methods or set()) - {"HEAD", "OPTIONS"}
            about = {"operationId": rule.endpoint, "summary": view.__doc__, **_about(operation, schema)}
            about["parameters"] += [_IN_PATH[name] for name in sorted(rule.arguments)]
            paths.setdefault(re.sub(r"<(?:path:)?(\w+)>", r"{\1}", rule.rule), {})[method.lower()] = about
    bearer = {"type": "http", "scheme": "bearer"}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Foretype", "version": version("foretype")},
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": bearer | {"bearerFormat": "JWT"}, "admin": bearer},
        },
    }


def _about(operation: _Operation, schema: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
    def reply(status: int, content: Mapping[str, Any]) -> dict[str, Any]:
        shapes = {media_type: schema(shape) for media_type, shape in content.items()}
        return {"description": HTTPStatus(status).phrase, "content": shapes}

    replies = {str(operation.status): reply(operation.status, operation.content)}
    for status in operation.errors:
        replies[str(status)] = reply(
            status, {"application/problem+json": ProblemDetails} if status >= 400 else {}
        )
    query = operation.query.model_json_schema() if operation.query else {"properties": {}}
    parameters = [
        {"name": name, "in": "query", "required": name in query.get("required", ()), "schema": shape}
        for name, shape in query["properties"].items()
    ]
    about = {"parameters": parameters, "responses": replies, "security": _SECURITY[operation.security]}
    if operation.body:
        return about | {
            "requestBody": {
                "required": not _takes_nothing(operation.body),
                "content": {"application/json": schema(operation.body)},
            }
        }
    return about


def _takes_nothing(body: TypeAdapter[Any]) -> bool:
    """A body whose fields all have defaults may be left out."""
    shape = body.json_schema()
    return shape.get("type") == "object" and not shape.get("required")
