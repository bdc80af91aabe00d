"""The admin API's answers to whether suggestions work."""

import re
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

from flask import Blueprint, request
from pydantic import TypeAdapter

from app.routes import shapes
from app.routes.common import ADMIN_ROUTE, arguments_as, body_as, log_change, node, require_admin, versions_of
from app.routes.openapi import described
from core.experiments import Usage
from core.safety.junk import is_junk
from engine.stores import usage
from engine.stores.events import Filter, term

blueprint = Blueprint("insights", __name__, url_prefix="/admin/collections")
blueprint.before_request(require_admin)
blueprint.after_request(log_change)

_HOUR, _DAY = 3600, 86_400
# The filters know only a whole address or number.
_MAY_BECOME_PERSONAL = re.compile(r"\S@|(?:\d[ ().-]*){6}")
_START, _STOP = TypeAdapter(shapes.NewExperiment), TypeAdapter(shapes.Ending)


@blueprint.get("/<collection>/insights")
@described(shapes.Insights, query=shapes.Period, **ADMIN_ROUTE)
def insights(collection: str) -> dict[str, Any]:
    """How suggestions were used in the last days. A text appears only past the threshold of people and the filters."""
    served, store = node().live.get(collection), node().backend.events
    period = arguments_as(shapes.Period)
    days = period.days
    step = _HOUR if days <= 2 else _DAY
    last = int(store.now()) // step * step
    steps = range(last + step - days * _DAY, last + 1, step)
    by_step = usage.over_time(store, collection, steps[0], step)

    def commonest(
        *filters: Filter, is_unfit: Callable[[str], object] = lambda _: False
    ) -> list[shapes.CountedText]:
        if served.overlays.private_searches:
            return []
        found = usage.commonest(store, collection, steps[0], served.reader.manifest.min_users, *filters)
        fit = (
            one
            for one in found
            if not (is_junk(one.text) or is_unfit(one.text) or served.rules.blocks_text(one.text))
        )
        safe = (
            shapes.CountedText(**one._asdict()) for one in fit if not served.reader.screen.objection(one.text)
        )
        first = min(period.offset, len(found))  # islice refuses a huge one
        return list(islice(safe, first, first + period.size))

    return shapes.Insights(
        steps=[shapes.Step(start=start, **by_step.get(start, Usage())._asdict()) for start in steps],
        top=commonest(term("type", "search")),
        found_nothing=commonest(term("type", "search"), term("found", False)),
        empty_lists=commonest(term("type", "empty"), is_unfit=_MAY_BECOME_PERSONAL.search),
        private_searches=served.overlays.private_searches,
    ).model_dump(mode="json")


@blueprint.get("/<collection>/experiment")
@described(shapes.ExperimentStatus, **ADMIN_ROUTE)
def status(collection: str) -> dict[str, Any]:
    """The running experiment and the last few that ended, each with how its version compares with the live one."""
    history, compared = (
        versions_of(collection).history(),
        partial(usage.compared, node().backend.events, collection),
    )
    return shapes.ExperimentStatus(
        live=history.live,
        experiment=history.experiment,
        comparison=history.experiment and compared(history.experiment),
        ended=[shapes.Result(experiment=one, comparison=compared(one)) for one in reversed(history.ended)],
    ).model_dump()


@blueprint.post("/<collection>/experiment/start")
@described(status=204, body=_START, **ADMIN_ROUTE)
def start(collection: str) -> tuple[str, int]:
    """Serve a version to a share of the buckets."""
    given = body_as(_START)
    versions_of(collection).start_experiment(given.version, given.share, force=given.force)
    return "", 204


@blueprint.post("/<collection>/experiment/stop")
@described(status=204, body=_STOP, **ADMIN_ROUTE)
def stop(collection: str) -> tuple[str, int]:
    """Serve the live version to everyone again."""
    versions_of(collection).stop_experiment(body_as(_STOP).started if request.get_data() else None)
    return "", 204
