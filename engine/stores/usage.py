"""How people use a collection's suggestions, as the engine counts it in their events."""

from typing import Any, NamedTuple

from core.experiments import BUCKETS, Comparison, Experiment, Usage, compare
from engine.stores.events import EventStore, Filter, during, term

LISTED = 10_000  # candidates for each list: so many that one caller's repeats cannot take all the places
_PAIRED_TEXTS = 100

_PICKS = {"position": {"stats": {"field": "position"}}, "saved": {"sum": {"field": "saved"}}}
# A click that does not say what was typed may be on a search result.
_PICK = {"bool": {"filter": [term("type", "click"), {"exists": {"field": "saved"}}]}}
_WITH_RESULTS = {"with_results": {"value_count": {"field": "results"}}}
_BY_TEXT = {
    "texts": {
        "terms": {"field": "name", "size": _PAIRED_TEXTS, "collect_mode": "breadth_first"},
        "aggs": _WITH_RESULTS,
    }
}
_USAGE = {
    "search": {"filter": term("type", "search"), "aggs": _PICKS | _WITH_RESULTS | _BY_TEXT},
    "click": {"filter": _PICK, "aggs": _PICKS},
}
_PEOPLE = {"people": {"cardinality": {"field": "user", "precision_threshold": 500}}}


class Counted(NamedTuple):
    """A text in events."""

    text: str
    times: int
    people: int


def over_time(store: EventStore, collection: str, start: float, step: int) -> dict[int, Usage]:
    """By when each step of that many seconds starts. Steps with no events are left out."""
    histogram = {"date_histogram": {"field": "time", "fixed_interval": f"{step}s", "min_doc_count": 1}}
    found = _buckets(store, [term("collection", collection), during(start)], histogram | {"aggs": _USAGE})
    return {one["key"] // 1000: _usage(one) for one in found}


def compared(store: EventStore, collection: str, experiment: Experiment) -> Comparison:
    by_bucket = {"terms": {"field": "bucket", "size": BUCKETS}, "aggs": _USAGE}
    found = _buckets(
        store, [term("collection", collection), during(experiment.started, experiment.ended)], by_bucket
    )
    return compare(
        *([_usage(one) for one in found if (one["key"] < experiment.share) == on] for on in (False, True))
    )


def commonest(
    store: EventStore, collection: str, start: float, people: int, *filters: Filter
) -> list[Counted]:
    """The public texts that so many people sent, by how many did."""
    names = {"field": "name", "size": LISTED, "shard_size": LISTED, "min_doc_count": people}
    public = [term("collection", collection), term("private", False), during(start), *filters]
    found = _buckets(store, public, {"terms": names | {"collect_mode": "breadth_first"}, "aggs": _PEOPLE})
    counted = (Counted(one["key"], one["doc_count"], one["people"]["value"]) for one in found)
    return sorted(
        (one for one in counted if one.text and one.people >= people), key=lambda one: (-one.people, one.text)
    )


def _buckets(store: EventStore, filters: list[Filter], aggregation: dict[str, Any]) -> list[dict[str, Any]]:
    reply = store.search(filters, {"aggs": {"found": aggregation}})
    return list(reply.get("aggregations", {}).get("found", {}).get("buckets", []))


def _usage(bucket: dict[str, Any]) -> Usage:
    """A client may give the position with the click, with the search, or with both. No search has two picks."""
    picks = max(bucket["search"], bucket["click"], key=lambda kind: kind["position"]["count"])
    searches = max(_searches(bucket["search"]), picks["position"]["count"])
    return Usage(
        searches, picks["position"]["count"], picks["position"]["sum"] or 0, picks["saved"]["value"] or 0
    )


def _searches(found: dict[str, Any]) -> int:
    """A search that the box reports, and the site again with its results, is one.

    The commonest texts say what share of the site's reports have such a twin.
    """
    counts = [(one["with_results"]["value"], one["doc_count"]) for one in found["texts"]["buckets"]]
    share = sum(min(some, total - some) for some, total in counts) / (sum(some for some, _ in counts) or 1)
    with_results, total = found["with_results"]["value"], int(found["doc_count"])
    return total - min(round(share * with_results), total - int(with_results))
