"""The HTML report: one file, with no script and nothing to fetch."""

from collections.abc import Mapping
from importlib.resources import files

from jinja2 import Environment

from indexer.evaluation.replay import PLACES, Score, labelled


def html_report(collection: str, scores: Mapping[str, list[Score]]) -> str:
    template = (files(__package__) / "report.html").read_text("utf-8")
    return (
        Environment(autoescape=True)
        .from_string(template)
        .render(collection=collection, scores=scores, places=PLACES, labelled=labelled)
    )
