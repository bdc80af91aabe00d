"""What the engine can count in a collection's events: candidates for trends, and click-through."""

from typing import Any

from core.trends import BASELINE_SECONDS, MAX_TRENDS, WINDOW_SECONDS, Candidate, Traffic, Trends
from engine.stores.events import EventStore, during, term
from engine.stores.state import State

_CANDIDATES = 5 * MAX_TRENDS
_PEOPLE = {"aggs": {"people": {"cardinality": {"field": "user"}}}}


def trends_id(collection: str) -> str:
    return f"trends.{collection}"


def read_trends(state: State, collection: str) -> Trends:
    stored = state.read(trends_id(collection))
    return Trends.model_validate(stored.body if stored else {})


def candidates(
    store: EventStore, collection: str, people: int, now: float
) -> tuple[list[Candidate], Traffic]:
    """The queries that enough people searched for in the window, and that mostly found something."""
    events = [
        term("collection", collection),
        term("private", False),
        {"terms": {"known": ["signed", "address"]}},
    ]
    counted = [*events, term("type", "search")]
    start = now - WINDOW_SECONDS
    # Each of these counts people, so that no one machine can veto or respell a trend.
    about = {
        **_PEOPLE["aggs"],
        "failing": {"filter": term("found", False), **_PEOPLE},
        "spelling": {"terms": {"field": "query", "size": 1, "order": {"people": "desc"}}, **_PEOPLE},
    }
    names = {"field": "name", "size": _CANDIDATES, "min_doc_count": people, "collect_mode": "breadth_first"}
    window = store.search(
        [*counted, during(start)],
        {"track_total_hits": True, "aggs": {"names": {"terms": names, "aggs": about}}},
    )
    # Each report of no results also cancels another search: the same one, as a browser reported it.
    enough = [
        one
        for one in _buckets(window)
        if one["key"] and _finders(one) >= max(people, 2 * one["failing"]["people"]["value"])
    ]
    if not enough:
        return [], Traffic(0, 0)
    own = {"field": "name", "size": _CANDIDATES, "include": [one["key"] for one in enough]}
    past = store.search(
        [*counted, during(now - BASELINE_SECONDS, start)],
        {"track_total_hits": True, "aggs": {"names": {"terms": own}, "first": {"min": {"field": "time"}}}},
    )
    first = (past["aggregations"]["first"]["value"] or start * 1000) / 1000
    windows = max((start - first) / WINDOW_SECONDS, 1)
    usual = {one["key"]: one["doc_count"] / windows for one in _buckets(past)}
    clicks = store.search(
        [*events, term("type", "click"), during(start)], {"aggs": {"names": {"terms": own, **_PEOPLE}}}
    )
    clickers = {one["key"]: one["people"]["value"] for one in _buckets(clicks)}
    found = [
        Candidate(
            one["spelling"]["buckets"][0]["key"],
            _finders(one),
            one["doc_count"],
            usual.get(one["key"], 0),
            clickers.get(one["key"], 0),
        )
        for one in enough
    ]
    return found, Traffic(window["hits"]["total"]["value"], past["hits"]["total"]["value"] / windows)


def by_hour(store: EventStore, collection: str, now: float) -> list[dict[str, int]]:
    """The searches and clicks of each of the last 24 hours."""
    hours = range((int(now) // 3600 - 23) * 3600, int(now) + 1, 3600)
    histogram = {
        "date_histogram": {"field": "time", "fixed_interval": "1h"},
        "aggs": {"clicks": {"filter": term("type", "click")}},
    }
    reply = store.search(
        [term("collection", collection), {"terms": {"type": ["search", "click"]}}, during(hours[0])],
        {"aggs": {"names": histogram}},
    )
    events = {one["key"] // 1000: one["doc_count"] for one in _buckets(reply)}
    clicks = {one["key"] // 1000: one["clicks"]["doc_count"] for one in _buckets(reply)}
    return [
        {"start": hour, "searches": events.get(hour, 0) - clicks.get(hour, 0), "clicks": clicks.get(hour, 0)}
        for hour in hours
    ]


def _finders(bucket: dict[str, Any]) -> int:
    """The people who searched for it, less those for whom it ever found nothing."""
    return int(bucket["people"]["value"] - bucket["failing"]["people"]["value"])


def _buckets(reply: dict[str, Any]) -> list[dict[str, Any]]:
    return list(reply.get("aggregations", {}).get("names", {}).get("buckets", []))
