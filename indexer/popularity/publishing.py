"""Which of the weighed queries, and which runs of their words, are published."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, groupby
from operator import itemgetter

from core.index.names import SPELLED
from core.rows.row import Origin, Row
from core.safety.junk import is_junk
from core.safety.screen import Objection, Screen
from core.settings import CollectionSettings
from core.text.folding import fold, identity
from core.text.languages import Languages
from core.text.variants import squashed
from indexer.context import Reading
from indexer.parallel import in_background
from indexer.popularity import steps
from indexer.popularity.aggregators import Aggregator
from indexer.popularity.duplicates import Duplicates, Leader
from indexer.popularity.keystrokes import finished_shares
from indexer.popularity.screening import mark_suspects
from indexer.runs import HEAVIEST, cut_into_runs, run_rows

_MIN_SHARE_FOUND = 0.5
_LEADERS = "FROM weights JOIN texts USING (id) WHERE ranking = 0 ORDER BY weight DESC, name"


class Publisher:
    """Reads the aggregator's tables `weights` and `texts`. Once it is made, it no longer needs the events."""

    def __init__(self, reading: Reading, sql: Aggregator) -> None:
        self._workspace, self._sql, self._tally = reading.workspace, sql, reading.tally
        self._settings = settings = reading.collection
        self._rules = reading.rules
        sample = [text for (text,) in sql.stream(f"SELECT text {_LEADERS} LIMIT 500")]
        self._screen, self._language = Screen(settings, sample, reading.vouched), Languages(sample).main()
        self._finished_shares, self._only_picked = _finished_shares(sql), _only_picked(sql, settings)

    def rows(self, half_life: str) -> Iterator[Row]:
        self._mark_suspects()
        dropped = self._dropped()
        if not self._settings.composes:
            yield from self._queries(dropped)
            return
        self._choose_sources_of_runs(dropped)
        # This is all SQL, and the queries keep only one core busy.
        weighing = in_background(partial(self._weigh_runs, half_life))
        yield from self._queries(dropped)
        weighing.result()
        self._sql.copy_out("heaviest_runs")
        yield from run_rows(self._workspace, self._language, "counted")

    def _mark_suspects(self) -> None:
        self._sql.copy_out("outvoted")
        self._sql.copy_out("texts")
        # Runs come from rare queries too, so then the filters read them all.
        wanted = "" if self._settings.composes else "SEMI JOIN texts USING (id)"
        spelled = f"SELECT id, scope, text FROM spellings ANTI JOIN outvoted USING (spelling) {wanted}"
        self._workspace.table("spelled", spelled)
        mark_suspects(self._workspace, self._screen, "spelled")
        self._sql.copy_in("suspects")

    def _dropped(self) -> set[int]:
        """The ids of the queries that passed the threshold, and are not to be published."""
        dropped = {query_id for query_id, share in self._finished_shares.items() if not share}
        self._tally.dropped += Counter({"half-typed": len(dropped)})
        for query_id, scope, text, weight, found, locale in self._sql.stream(
            steps.TO_SCREEN.format(mostly=_MIN_SHARE_FOUND)
        ):
            objection = (
                Objection("mostly finds no results")
                if found < _MIN_SHARE_FOUND
                else self._objection(text, locale)
            )
            if query_id in dropped:
                self._tally.record(text, "people only typed it on their way to a longer search", weight)
            elif objection:
                if found < _MIN_SHARE_FOUND:
                    self._tally.record(text, objection.reason, weight)
                self._tally.add_objection(objection, Row(text, float(f"{weight:.9g}"), scope=scope))
                dropped.add(query_id)
        return dropped

    def _objection(self, text: str, locale: str | None = None) -> Objection | None:
        if not fold(text):
            return Objection("blank")
        if is_junk(text):
            return Objection("a single letter, or what a broken page sends")
        return self._screen.objection(text, (locale or "").partition("=")[2])

    def _queries(self, dropped: set[int]) -> Iterator[Row]:
        for scope, in_scope in groupby(
            self._sql.stream(steps.RESULTS.format(mostly=_MIN_SHARE_FOUND)), itemgetter(0)
        ):
            duplicates, leader = Duplicates(self._language), None
            for _, query_id, locale, name, text, weight in in_scope:
                if query_id in dropped:
                    continue
                # Rounded, since the last digits of a parallel sum differ from run to run.
                count = float(f"{weight * self._finished_shares.get(query_id, 1.0):.9g}")
                origin: Origin = "boost" if query_id in self._only_picked else "counted"
                if not locale:  # The global list decides for the others.
                    leader = duplicates.leader_of(name, Leader(text, count), may_lead=origin == "counted")
                    self._tally.duplicates += bool(leader)
                    if leader:
                        self._tally.record(text, "it was merged into a more popular form or spelling", count)
                yield (
                    row := Row(
                        text, count, locale=locale, scope=scope, origin="duplicate" if leader else origin
                    )
                )
                if leader:
                    yield _for_leader(row, leader)

    def _choose_sources_of_runs(self, dropped: set[int]) -> None:
        workspace = self._workspace
        rare = workspace.stream(
            "SELECT id, text FROM spelled SEMI JOIN suspects USING (id) ANTI JOIN texts USING (id)"
        )
        everything = workspace.stream("SELECT id, text FROM spelled") if self._rules else ()
        unfit = chain(
            dropped,
            self._only_picked,
            (query_id for query_id, text in rare if self._objection(text)),
            (query_id for query_id, text in everything if self._rules.blocks_text(text)),
        )
        workspace.spool("unfit", {"id": "BIGINT"}, zip(unfit))
        # In a log of every keystroke, a rare text is most likely half-typed.
        if_published = "SEMI JOIN texts USING (id)" if self._finished_shares else ""
        cut_into_runs(
            workspace, f"SELECT id, scope, text FROM spelled ANTI JOIN unfit USING (id) {if_published}"
        )
        workspace.view("query_runs", "SELECT id, run, ends FROM runs")
        self._sql.copy_in("query_runs")

    def _weigh_runs(self, half_life: str) -> None:
        steps.RUN_WEIGHTS.run(self._sql, half_life=half_life, min_users=self._settings.min_users)
        self._sql.table("heaviest_runs", HEAVIEST)


def _finished_shares(sql: Aggregator) -> dict[int, float]:
    """What `finished_shares` gives for each scope, by the queries' ids."""
    if not list(sql.stream("SELECT 1 FROM part WHERE who IS NULL LIMIT 1")):
        return {}
    by_id: dict[int, float] = {}
    for _, group in groupby(
        sorted(sql.stream(f"SELECT scope, name, weight, id {_LEADERS} LIMIT 1000000")), itemgetter(0)
    ):
        queries = list(group)
        shares = finished_shares({name: weight for _, name, weight, _ in queries})
        by_id |= {query_id: shares[name] for _, name, _, query_id in queries if name in shares}
    return by_id


def _only_picked(sql: Aggregator, settings: CollectionSettings) -> set[int]:
    if not list(sql.stream("SELECT 1 FROM part WHERE picked LIMIT 1")):
        return set()
    return {query_id for (query_id,) in sql.stream(steps.ONLY_PICKED.format(min_users=settings.min_users))}


def _for_leader(row: Row, leader: Leader) -> Row:
    """Someone who types `u b` must still find `ubahn`, so another spacing becomes an alias."""
    is_respaced = squashed(identity(row.text)) == squashed(identity(leader.text))
    spelled = (f"{SPELLED}:{row.text}",) * (
        not is_respaced and not row.locale
    )  # so that a delete takes it too
    return row._replace(text=leader.text, aliases=(row.text,) * is_respaced, origin="boost", facets=spelled)
