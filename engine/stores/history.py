"""Which versions of a collection were live, and when. Pure logic: `versions` stores it."""

from pydantic import BaseModel

from core.experiments import Experiment
from core.index.manifest import Manifest

KEEP = 3
KEPT_EXPERIMENTS = 5


class Guarded(BaseModel):
    """What a version keeps from strangers."""

    has_private_rows: bool = False
    needs_token: bool = False


class History(BaseModel):
    """The live version, the way back from it, and which versions are still worth keeping."""

    live: str | None = None
    trail: list[str] = []  # the way back: rollbacks take from its end, promotions add to it
    retired: dict[str, float] = {}  # when each former live version was replaced
    superseded: dict[str, float] = {}  # when each version was rewritten, by a fold or an upgrade
    held: bool = False  # set by a rollback, and cleared by the next promotion
    experiment: Experiment | None = None  # Any promotion or rollback ends it.
    ended: list[Experiment] = []  # the last few, the latest last
    guarded: Guarded = Guarded()  # of the live version, so that the gate knows even if that is deleted
    # When the latest version was drafted. With a newer version, the state index must have been lost or rewound.
    last_draft: float = 0.0

    def is_behind(self, manifest: Manifest) -> bool:
        return self.last_draft < manifest.drafted

    def promoted(self, version: str, now: float) -> "History":
        trail = [*self.trail, self.live] if self.live else self.trail
        return self._moved(version, now, trail, held=False)

    def rolled_back(self, version: str, now: float) -> "History":
        return self._moved(version, now, self.trail[: self.trail.index(version)], held=True)

    def upgraded(self, old: str, new: str, now: float) -> "History":
        """The rewritten version takes the place of the old one."""

        def renamed(version: str) -> str:
            return new if version == old else version

        live, trial = self.live and renamed(self.live), self.experiment
        return History(
            live=live,
            trail=[version for version in map(renamed, self.trail) if version != live],
            retired={
                renamed(version): at for version, at in self.retired.items() if renamed(version) != live
            },
            superseded={**self.superseded, old: now},
            held=self.held,
            experiment=trial and trial.model_copy(update={"version": renamed(trial.version)}),
            ended=self.ended,
            guarded=self.guarded,
            last_draft=self.last_draft,
        )

    def without_experiment(self, now: float) -> "History":
        running = [self.experiment.model_copy(update={"ended": now})] if self.experiment else []
        return self.model_copy(
            update={"experiment": None, "ended": (self.ended + running)[-KEPT_EXPERIMENTS:]}
        )

    def following(self, live: str | None, existing: set[str], now: float) -> "History":
        """Catch up with an alias that was moved by hand, and forget versions that are gone."""
        history = self.promoted(live, now) if live and live != self.live else self
        return history.model_copy(
            update={
                "trail": [version for version in history.trail if version in existing],
                "retired": {version: at for version, at in history.retired.items() if version in existing},
                "experiment": trial if (trial := history.experiment) and trial.version in existing else None,
                "superseded": {version: at for version, at in self.superseded.items() if version in existing},
            }
        )

    def worth_keeping(self, now: float, grace: float) -> set[str]:
        """The last KEEP that were live, the one that a rollback needs, and any still being read."""
        latest = sorted(self.retired, key=self.retired.__getitem__, reverse=True)
        recent = [version for version, at in (self.retired | self.superseded).items() if now - at < grace]
        return {
            *filter(None, [self.live, self.experiment.version if self.experiment else None]),
            *latest[: KEEP - 1],
            *self.trail[-1:],
            *recent,
        }

    def _moved(self, version: str, now: float, trail: list[str], *, held: bool) -> "History":
        retired = {**self.retired, self.live: now} if self.live else dict(self.retired)
        retired.pop(version, None)
        return History(
            live=version,
            trail=[other for other in trail if other != version],
            retired=retired,
            superseded={other: at for other, at in self.superseded.items() if other != version},
            held=held,
            ended=self.without_experiment(now).ended,
            guarded=self.guarded,
            last_draft=self.last_draft,
        )


LOST = History(last_draft=-1)  # for a collection that has had a live version, and has no history
