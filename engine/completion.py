"""Asking the completion suggester: any number of questions in one call."""

from collections.abc import Sequence
from typing import Any

from core.index.entries import parse_entry
from engine.client import Engine, require_complete
from suggest.questions import Option, Question


def complete(engine: Engine, index: str, questions: Sequence[Question], timeout: float) -> list[list[Option]]:
    """The options for each question, most popular first."""
    body = {
        "size": 0,
        "_source": ["entry", "counted"],
        "suggest": {str(n): _suggester(q) for n, q in enumerate(questions)},
    }
    wanted = "timed_out,_shards,suggest.*.options.text,suggest.*.options._source"
    reply = engine.request(
        "POST", f"/{index}/_search?request_cache=false&filter_path={wanted}", body, timeout=timeout
    )
    require_complete(reply, index)
    found = reply.get("suggest", {})
    return [_options(found.get(str(n), [])) for n in range(len(questions))]


def _suggester(question: Question) -> dict[str, Any]:
    completion: dict[str, Any] = {"field": question.field, "size": question.size}
    if question.scopes:
        completion |= {"field": f"private_{question.field}", "contexts": {"scope": list(question.scopes)}}
    if question.edits:
        # By default the engine counts bytes, not letters.
        completion["fuzzy"] = {
            "fuzziness": question.edits,
            "prefix_length": question.fixed,
            "unicode_aware": True,
        }
    return {"prefix": question.key, "completion": completion}


def _options(results: list[dict[str, Any]]) -> list[Option]:
    options = [
        Option(parse_entry(option["_source"]["entry"]), option["text"], "counted" in option["_source"])
        for result in results
        for option in result["options"]
    ]
    # The engine's scores are 32-bit floats, which tie above 2^24.
    return sorted(options, key=lambda option: option.entry.rank)
