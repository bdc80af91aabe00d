"""The versions of a collection, and the alias that names the live one.

Version V of collection C is the index `PREFIX.C.V`, and the alias is `PREFIX.C`. An index counts as
Foretype's only if it also carries a manifest; no other index is ever changed or deleted.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from core.errors import ForetypeError, RefusedError
from core.experiments import Experiment
from core.index.manifest import Manifest
from core.settings import NAME
from engine import indices
from engine.client import Engine
from engine.stores.builds import note_ending
from engine.stores.history import KEEP, LOST, Guarded, History
from engine.stores.journal import Journal
from engine.stores.lock import LEASE_SECONDS, Lock
from engine.stores.rules import rules_id
from engine.stores.state import State
from engine.stores.version import Version
from engine.stores.visibility import widenings


def live_indices(engine: Engine, timeout: float) -> dict[str, str]:
    """The index behind each collection's alias."""
    reply = engine.request("GET", f"/{engine.prefix}.*/_alias", timeout=timeout)
    return {
        collection: index
        for index, found in sorted(reply.items())
        for alias in found["aliases"]
        if NAME.fullmatch(collection := alias.removeprefix(f"{engine.prefix}.")) and collection != alias
    }


def collection_names(engine: Engine) -> list[str]:
    """Every collection that has a version, live or not."""
    reply = engine.request("GET", f"/{engine.prefix}.*/_mapping?filter_path=*.mappings._meta.foretype.format")
    return sorted({index.split(".")[1] for index in reply})


def dropped_id(collection: str) -> str:
    """The document that says when the collection was last dropped."""
    return f"dropped.{collection}"


def history_id(collection: str) -> str:
    return f"history.{collection}"


def read_manifest(engine: Engine, index: str) -> Manifest:
    mapping = engine.request("GET", f"/{index}/_mapping")[index]["mappings"]
    if "foretype" not in mapping.get("_meta", {}):
        raise ForetypeError(f"Foretype did not make the index {index}. Promote one of its versions.")
    return Manifest.read(mapping["_meta"]["foretype"])


class WideningError(RefusedError):
    """A promotion or rollback would show private rows to more people."""


class MissingStateError(ForetypeError):
    """Without the state index, blocked, deleted and private rows could be shown."""

    def __init__(self, collection: str) -> None:
        super().__init__(
            f"The state index was lost or rewound, so blocks and changes of {collection} may be missing. "
            f"Run `foretype recover -c {collection}` on a node that has served it."
        )


class Versions:
    """The versions of one collection, whatever their formats."""

    def __init__(self, engine: Engine, collection: str) -> None:
        self.engine, self.collection = engine, collection
        self.state = State(engine)
        self._alias = f"{engine.prefix}.{collection}"

    def all(self) -> list[Version]:
        """Oldest first."""
        reply = self.engine.request(
            "GET", f"/{self._alias}.*?filter_path=*.mappings._meta.foretype,*.aliases"
        )
        found = [
            Version(
                index.removeprefix(f"{self._alias}."),
                index,
                Manifest.read(about["mappings"]["_meta"]["foretype"]),
                live=self._alias in about.get("aliases", {}),
                aliases=tuple(about.get("aliases", ())),
            )
            for index, about in reply.items()
            if "mappings" in about
        ]
        return sorted(found, key=lambda version: (version.manifest.created, version.name))

    def is_known(self) -> bool:
        """Whether the engine has anything of the collection. Its versions may have been lost."""
        names = [name(self.collection) for name in (history_id, rules_id, dropped_id)]
        alias = self.engine.request("GET", f"/{self._alias}/_alias", allow=[404])
        return bool(alias or self.all() or self.state.stamps(names))

    def live(self) -> Version | None:
        return next((version for version in reversed(self.all()) if version.live), None)

    def last_live(self) -> Version | None:
        """What nodes serve: the live version, or the one that was live when the alias was deleted."""
        name = self.history().live
        return self.find(name) if name else None

    def best_informed(self) -> Version | None:
        """The one to take the collection's changes from. If the live one is gone, another has most of them."""
        finished = (version for version in self.all() if version.manifest.finished)
        return self.last_live() or max(finished, key=lambda one: one.manifest.position.at, default=None)

    def find(self, name: str) -> Version | None:
        return next((one for one in self.all() if one.name == name and one.manifest.finished), None)

    def get(self, name: str | None = None) -> Version:
        """The finished version of that name, or the live one."""
        for version in reversed(self.all()):
            if version.manifest.finished and (version.name == name if name else version.live):
                return version
        if name:
            raise ForetypeError(f"{self.collection} has no finished version {name}. See `foretype versions`.")
        raise ForetypeError(
            f"The collection {self.collection} has no live version. Build one with `foretype index`, "
            "or name another collection with -c."
        )

    def history(self) -> History:
        stored = self.state.read(history_id(self.collection))
        versions = self.all()
        live = next((version.name for version in reversed(versions) if version.live), None)
        was_stored = live or any(
            version.manifest.drafted for version in versions if version.manifest.finished
        )
        history = History.model_validate(stored.body if stored else LOST.model_dump() if was_stored else {})
        if serving := next((one.manifest for one in versions if one.name == (live or history.live)), None):
            history.guarded = _guarded(serving)
        return history.following(live, {version.name for version in versions}, self.state.now())

    def lacks_state(self) -> bool:
        """Whether the state index is older than a version, and so may lack blocks, changes and erasures."""
        history = self.history()
        return any(history.is_behind(version.manifest) for version in self.all() if version.manifest.finished)

    def require_state(self) -> None:
        if self.lacks_state():
            raise MissingStateError(self.collection)

    def declare_intact(self, until: float = 0.0) -> None:
        """Say that the state index holds all that there is to know, for the versions that were drafted so far."""
        with self._alias_lock():
            last_draft = max([until, *(version.manifest.drafted for version in self.all())])
            self._remember(self.history().model_copy(update={"last_draft": last_draft}))

    def build_lock(self) -> Lock:
        return Lock(self.state, f"build.{self.collection}")

    @contextmanager
    def drafting(
        self, shards: int = 1, name: str | None = None, replicas: int | None = None
    ) -> Iterator[Version]:
        """Create an empty version, and delete it if the block fails. Hold the build lock."""
        # Imported here because the mapping classes take a second to load, which serving need not pay.
        from mappings.version import version_index

        self._alias_holders()
        for version in self.all():
            if not version.manifest.finished and not version.live:
                self.delete(version)
        now = datetime.fromtimestamp(drafted := self.state.now(), UTC)
        if not self.lacks_state():
            self.declare_intact(drafted)
        name = name or f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        draft = Version(name, f"{self._alias}.{name}", Manifest(created=now, drafted=drafted))
        if self.engine.request("GET", f"/{draft.index}/_alias", allow=[404]):
            raise ForetypeError(f"The engine already has an index named {draft.index}.")
        try:
            indices.create(self.engine, draft.index, version_index(draft.manifest, shards))
            indices.require_nodes(self.engine, draft.index, replicas)
            yield draft
        except BaseException:
            self.delete(draft)
            raise

    def save(self, version: Version) -> None:
        meta = {"foretype": version.manifest.model_dump(mode="json")}
        self.engine.request("PUT", f"/{version.index}/_mapping", {"_meta": meta})

    def promote(self, name: str, *, force: bool = False, expected: str | None = None) -> Version:
        """`force` allows it even if it shows private rows to more people. `expected` must be live, if it is given."""
        with self._alias_lock():
            self._require_live(expected)
            version = self._checked(name, force)
            self._move(version, self.history().promoted(name, self.state.now()))
            return version

    def promote_over(self, version: Version, expected: Version | None) -> bool:
        """Promote a version that the gate compared with `expected`, unless the alias has moved since."""
        with self._alias_lock():
            live = self.last_live()
            # A restore may bring back the very version whose index was deleted.
            if (live and live.name) not in (expected and expected.name, version.name):
                return False
            self._move(version, self.history().promoted(version.name, self.state.now()))
            return True

    def rollback(self, *, force: bool = False, expected: str | None = None) -> Version:
        with self._alias_lock():
            self._require_live(expected)
            history = self.history()
            if not history.trail:
                raise ForetypeError(f"{self.collection} has no earlier version to roll back to.")
            version = self._checked(history.trail[-1], force)
            self._move(version, history.rolled_back(version.name, self.state.now()))
            return version

    def start_experiment(self, name: str, share: int, *, force: bool = False) -> None:
        with self._alias_lock():
            self.require_state()
            history, live = self.history(), self.get()
            if history.experiment:
                raise ForetypeError(
                    f"{history.experiment.version} is on trial already. Stop that experiment first."
                )
            if name == live.name:
                raise ForetypeError(
                    f"{name} is the live version. An experiment needs another one, which is staged."
                )
            version = self._checked(name, force)
            version.manifest.require_current(name)
            if version.state(history) == "refused" and not force:
                raise ForetypeError(f"The gate refused {name}. If that is right, add --force.")
            history.experiment = Experiment(version=name, share=share, started=self.state.now())
            self._remember(history)

    def stop_experiment(self, started: float | None = None) -> bool:
        """Return whether one was running. With `started`, it must be the one that started then."""
        with self._alias_lock():
            if running := (history := self.history()).experiment:
                if started not in (None, running.started):
                    raise ForetypeError(
                        f"That experiment has ended. Another one is running, with {running.version}."
                    )
                self._remember(history.without_experiment(self.state.now()))
            return bool(history.experiment)

    def supersede(self, old: Version, new: Version) -> None:
        """Put a rewritten version in the place of the old one. Hold the build lock."""
        with self._alias_lock():
            history = self.history().upgraded(old.name, new.name, self.state.now())
            aliases = self.get(old.name).aliases
            actions = [
                {action: {"index": index, "alias": alias}}
                for alias in aliases
                for action, index in (("remove", old.index), ("add", new.index))
            ]
            if actions:
                self.engine.request("POST", "/_aliases", {"actions": actions})
            self._remember(history)
            # Nodes go on asking an index that was live, so `prune` deletes that later.
            if not aliases:
                self.delete(old)

    def prune(self, grace: float, *, keep_staged: bool = False) -> list[str]:
        """Delete what no rollback and no slow serving node needs. Hold the build lock."""
        with self._alias_lock():
            history = self.history()
            self._remember(history)  # so that the grace period of a move by hand starts only once
            deleted = self.delete_unneeded(history, grace, keep_staged=keep_staged)
            if positions := [one.manifest.position for one in self.all() if one.manifest.finished]:
                Journal(self.state, self.collection).prune(min(positions, key=lambda one: one.batches))
            return deleted

    def delete_unneeded(self, history: History, grace: float, *, keep_staged: bool = False) -> list[str]:
        """The part of `prune` that writes nothing, and so works on a full disk."""
        keep = history.worth_keeping(self.state.now(), grace)
        versions = [version for version in self.all() if not version.aliases]
        if keep_staged:
            replaced = history.retired | history.superseded
            keep.update([version.name for version in versions if version.name not in replaced][-KEEP:])
        doomed = [version for version in versions if version.name not in keep]
        for version in doomed:
            self.delete(version)
        return [version.name for version in doomed]

    def delete_all(self) -> int:
        """End the collection on every node, and return how many versions it had. Hold the build lock."""
        with self._alias_lock():
            holders = self.engine.request("GET", f"/{self._alias}/_alias", allow=[404]) or {}
            aliased = [index for index in holders if index != self._alias]  # not a stranger's index
            if actions := [{"remove": {"index": index, "alias": self._alias}} for index in aliased]:
                self.engine.request("POST", "/_aliases", {"actions": actions})
            # Without this, nodes take a missing alias for a fault, and keep serving.
            self.state.put(dropped_id(self.collection), {"at": self.state.now()})
            versions = self.all()
            for version in versions:
                self.delete(version)
            self.state.delete(history_id(self.collection))
            note_ending(self.state, self.collection, None)
            return len(versions)

    def _require_live(self, expected: str | None) -> None:
        if expected is not None and (live := self.history().live or "") != expected:
            raise ForetypeError(f"Nothing was changed, since the live version is now {live or 'none'}.")

    def _checked(self, name: str, force: bool) -> Version:
        version, live = self.get(name), self.last_live()
        if live and not force and (reasons := widenings(self.engine, live, version)):
            raise WideningError(
                f"Version {name} is not served, since {'; '.join(reasons)}. If that is right, add --force."
            )
        return version

    def _alias_lock(self) -> Lock:
        return Lock(self.state, f"alias.{self.collection}", wait=LEASE_SECONDS + 5)

    def _move(self, version: Version, history: History) -> None:
        holders = self._alias_holders()
        actions = [
            {"remove": {"index": index, "alias": self._alias}} for index in holders if index != version.index
        ]
        actions.append({"add": {"index": version.index, "alias": self._alias}})
        self.engine.request("POST", "/_aliases", {"actions": actions})
        self._remember(history.model_copy(update={"guarded": _guarded(version.manifest)}))
        if not history.held:
            note_ending(self.state, self.collection, None)

    def _alias_holders(self) -> list[str]:
        holders = list(self.engine.request("GET", f"/{self._alias}/_alias", allow=[404]) or {})
        if not all(index.startswith(f"{self._alias}.") for index in holders):
            raise ForetypeError(
                f"The name {self._alias} belongs to an index that Foretype did not make. "
                "Choose another collection name, or set FORETYPE_INDEX_PREFIX."
            )
        return holders

    def _remember(self, history: History) -> None:
        self.state.put(history_id(self.collection), history.model_dump())

    def delete(self, version: Version) -> None:
        self.engine.request("DELETE", f"/{version.index}", allow=[404])


def _guarded(manifest: Manifest) -> Guarded:
    return Guarded(has_private_rows=manifest.has_private_sources, needs_token=manifest.needs_token)
