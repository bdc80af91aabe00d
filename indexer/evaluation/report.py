"""The HTML report: one file, with no script and nothing to fetch."""

from collections.abc import Mapping, Sequence
from importlib.resources import files

from jinja2 import Environment

from indexer.evaluation.replay import MAX_QUERIES, PLACES, Score, labelled

_NOTICEABLE = 0.002


def html_report(
    collection: str, logs: Sequence[str], searches: Mapping[str, float], scores: Mapping[str, list[Score]]
) -> str:
    template = (files(__package__) / "report.html").read_text("utf-8")
    return (
        Environment(autoescape=True)
        .from_string(template)
        .render(
            collection=collection,
            scores=scores,
            places=PLACES,
            labelled=labelled,
            verdict=_verdict(scores),
            logs=logs,
            searches=searches,
            most=MAX_QUERIES,
        )
    )


def _verdict(scores: Mapping[str, list[Score]]) -> str:
    (best, ours), *others = sorted(
        ((name, rows[-1]) for name, rows in scores.items()), key=lambda pair: -pair[1].mrr
    )
    if not others:
        return (
            f"{best} has an MRR of {ours.mrr:.3f}, and saves {ours.keystrokes_saved:.1%} of the keystrokes."
        )
    [(other, theirs)] = others
    figures = (
        f"MRR is {ours.mrr:.3f} against {theirs.mrr:.3f}, and keystrokes saved are {ours.keystrokes_saved:.1%} "
        f"against {theirs.keystrokes_saved:.1%}."
    )
    if (gain := ours.mrr - theirs.mrr) < _NOTICEABLE:
        return f"{best} and {other} do about equally well. {figures}"
    return f"{best} is better than {other}, by {gain:.3f} of MRR. {figures}"
