"""What a load balancer and Prometheus ask. No label ever holds a user's text."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, product

from flask import Blueprint, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from app.counters import BUCKETS, LAYERS, NODE
from app.http import Problem
from app.live.troubles import COLLECTION_TROUBLES, NODE_TROUBLES
from app.routes import shapes
from app.routes.common import node, require_insider
from app.routes.openapi import described
from engine.refusals import EngineError
from engine.stores.builds import ENDINGS, read_endings
from engine.stores.state import State

_ENGINE_SECONDS = 1.0

blueprint = Blueprint("health", __name__)


@blueprint.get("/healthz")
@described(shapes.Status)
def alive() -> dict[str, str]:
    """Whether the process answers."""
    return {"status": "ok"}


@blueprint.get("/readyz")
@described(shapes.Status, errors=(503,))
def ready() -> dict[str, str]:
    """Whether the node has loaded its collections. It stays ready while the engine is away."""
    if not node().live.ready:
        raise Problem(503, f"This node has not loaded its collections yet. {node().live.remedy()}")
    return {"status": "ready"}


@blueprint.get("/metrics")
@described({"text/plain": str}, errors=(401,))
def metrics() -> Response:
    """Prometheus metrics, summed over this node's workers. It needs the admin token, or a private address."""
    require_insider()
    registry = CollectorRegistry()
    registry.register(_Metrics())
    return Response(generate_latest(registry), content_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Metrics(Collector):
    def collect(self) -> Iterator[Metric]:
        by = ["collection"]
        latency = HistogramMetricFamily("foretype_reply_seconds", "Time to answer a keystroke.", labels=by)
        answers = CounterMetricFamily(
            "foretype_answers", "Replies, by the deepest layer.", labels=[*by, "layer"]
        )
        degraded = CounterMetricFamily("foretype_degraded", "Replies that may be incomplete.", labels=by)
        events = CounterMetricFamily("foretype_events", "Searches and clicks stored.", labels=[*by, "type"])
        age = GaugeMetricFamily("foretype_version_age_seconds", "Age of the version being served.", labels=by)
        for name, collection in node().live.collections.items():
            totals = node().counters.totals(name)
            below = accumulate(totals[bound] for bound in BUCKETS)
            latency.add_metric(
                [name], list(zip(map(floatToGoString, BUCKETS), below, strict=True)), totals["seconds"]
            )
            for layer in LAYERS:
                answers.add_metric([name, layer], totals[layer])
            degraded.add_metric([name], totals["degraded"])
            for kind in ("search", "click"):
                events.add_metric([name, kind], totals[kind])
            age.add_metric(
                [name], node().backend.engine.estimated_now() - collection.reader.manifest.created.timestamp()
            )
        yield from (latency, answers, degraded, events, age, _troubles(), _builds())
        totals = node().counters.totals(NODE)
        yield CounterMetricFamily(
            "foretype_engine_errors", "Failed calls to the engine.", totals["engine_errors"]
        )
        yield CounterMetricFamily(
            "foretype_events_refused", "Events answered with 429 or 503.", totals["refused"]
        )


def _troubles() -> Metric:
    live = node().live
    metric = GaugeMetricFamily(
        "foretype_trouble", "1 while the node is out of step with the engine.", labels=["collection", "kind"]
    )
    possible = [("", kind) for kind in NODE_TROUBLES] + list(product(live.names(), COLLECTION_TROUBLES))
    for name, kind in possible:
        metric.add_metric([name, kind], bool(live.troubles.message(kind, name)))
    return metric


def _builds() -> Metric:
    metric = GaugeMetricFamily(
        "foretype_last_build", "1 for how the latest scheduled build ended.", labels=["collection", "ending"]
    )
    if not node().live.troubles.message("engine"):
        with suppress(EngineError):
            for name, ending in read_endings(State(node().backend.engine, _ENGINE_SECONDS)).items():
                for one in ENDINGS:
                    metric.add_metric([name, one], one == ending)
    return metric
