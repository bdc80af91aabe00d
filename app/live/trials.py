"""The versions that experiments serve to some buckets, beside the live ones."""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import NamedTuple

from app.live.collection import Collection
from app.live.following import Follower
from app.live.troubles import Troubles
from core.experiments import Experiment

RETRY_SECONDS = 5.0


class Trial(NamedTuple):
    """The buckets below `share` get it."""

    share: int
    collection: Collection


class Trials:
    """Until a version is loaded, or if it cannot be, its buckets get the live one."""

    def __init__(
        self,
        load: Callable[[str, str], Future[Follower]],
        bring_up_to_date: Callable[[str, str, Follower, Collection | None], Collection],
        troubles: Troubles,
    ) -> None:
        """Both functions take a collection's name and a version's."""
        self._load, self._bring_up_to_date, self._troubles = load, bring_up_to_date, troubles
        self._loads: dict[tuple[str, str], Future[Follower]] = {}
        self._retry_at = 0.0
        self.served: dict[str, Trial] = {}

    def follow(self, experiments: Mapping[str, Experiment]) -> None:
        wanted = {(name, experiment.version) for name, experiment in experiments.items()}
        self._loads = {key: load for key, load in self._loads.items() if key in wanted}
        served = {}
        for name, experiment in experiments.items():
            if (key := (name, experiment.version)) not in self._loads and time.monotonic() >= self._retry_at:
                self._loads[key] = self._load(*key)
            if key in self._loads and self._loads[key].done():
                earlier = self.served.get(name)
                same = (
                    earlier.collection
                    if earlier and earlier.collection.version == experiment.version
                    else None
                )
                try:
                    served[name] = Trial(
                        experiment.share, self._bring_up_to_date(*key, self._loads[key].result(), same)
                    )
                except Exception as error:  # It may have missed a block or a delete, so it must not answer.
                    self._troubles.report("experiment", error, name)
                    del self._loads[key]
                    self._retry_at = time.monotonic() + RETRY_SECONDS
        for name in {*served, *(self.served.keys() - experiments.keys())}:
            self._troubles.clear("experiment", name)
        self.served = served

    def versions(self) -> list[tuple[str, str]]:
        return list(self._loads)
