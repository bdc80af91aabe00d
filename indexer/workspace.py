"""Scratch space for one build: a private folder, and a DuckDB that spills into it."""

import gc
import itertools
import sqlite3
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
import msgspec

from core.claims import Claim, sweep
from core.errors import ForetypeError
from core.settings import Settings
from core.sources import OWN_EVENTS, Source
from engine.scroll import hits, scroll
from engine.stores.events import EventStore
from engine.stores.versions import Versions
from indexer.long_data import LongData
from indexer.parallel import ProcessPool, batches

_FETCH_ROWS = 10_000
_SPOOL_ROWS = 200
_OBJECTS_PER_COLLECTION = 100_000


class Workspace:
    """The tables and files that the steps of one build hand to each other."""

    def __init__(self, folder: Path, settings: Settings, versions: Versions | None) -> None:
        self.folder, self.settings, self._versions = folder, settings, versions
        self._numbers = itertools.count()
        self._cursors: set[duckdb.DuckDBPyConnection] = set()  # those in use
        self.long_data = LongData(folder / "long-data")
        self.pool = ProcessPool(folder)
        self.db = duckdb.connect(
            config={
                "memory_limit": f"{settings.memory_limit}B",
                "temp_directory": str(folder / "spill"),
                "autoinstall_known_extensions": False,
            }
        )
        self.db.execute("SET enable_progress_bar = false; SET GLOBAL TimeZone = 'UTC'")

    def now(self) -> float:
        """By the engine's clock, if there is one."""
        return self._versions.state.now() if self._versions else time.time()

    def name(self, stem: str) -> str:
        """A fresh name for a table or a file."""
        return f"{stem}_{next(self._numbers)}"

    def spool(self, table: str, columns: Mapping[str, str], rows: Iterable[tuple[Any, ...]]) -> None:
        """Make a table from Python rows, by way of a file, which is far faster than inserting them."""
        line = msgspec.defstruct("Line", list(columns), gc=False)
        with (path := self.folder / self.name("spool")).open("wb") as file:
            file.writelines(
                map(msgspec.json.Encoder().encode_lines, batches(itertools.starmap(line, rows), _SPOOL_ROWS))
            )
        self.db.execute(
            f"CREATE OR REPLACE TABLE {table} AS FROM read_json(?, format = 'newline_delimited', columns = ?)",
            [str(path), dict(columns)],
        )
        path.unlink()

    def table(self, name: str, sql: str) -> None:
        """It has a connection of its own, so another thread may call it."""
        with self._cursor() as cursor:
            cursor.execute(f"CREATE OR REPLACE TABLE {name} AS {sql}")

    def view(self, name: str, sql: str) -> None:
        with self._cursor() as cursor:
            cursor.execute(f"CREATE OR REPLACE VIEW {name} AS {sql}")

    def stream(self, sql: str, parameters: Iterable[Any] = ()) -> Iterator[Any]:
        """The rows of a query, a batch at a time, on a connection of their own."""
        with self._cursor() as cursor:
            cursor.execute(sql, list(parameters))
            while batch := cursor.fetchmany(_FETCH_ROWS):
                yield from batch

    def documents(self, name: str, source: Source, *, private_events: bool) -> Iterator[dict[str, Any]]:
        """The collection's own events, or the documents of `engine:INDEX`."""
        if self._versions is None:
            raise ForetypeError(f"Reading {name} needs an engine.")
        engine, collection = self._versions.engine, self._versions.collection
        if name == OWN_EVENTS:
            return EventStore(engine).as_log(collection, private_too=private_events)
        index = name.partition(":")[2]
        if "_id" in source.named_columns:
            return (hit.get("_source", {}) | {"_id": hit["_id"]} for hit in hits(engine, index))
        return scroll(engine, index)

    def row(self, sql: str, parameters: Iterable[Any] = ()) -> Any:
        return self.db.execute(sql, list(parameters)).fetchone()

    def close(self) -> None:
        """After Ctrl-C or an error, a query may still be running in any thread."""
        self.pool.close()
        self.long_data.close()
        while True:
            for connection in (self.db, *self._cursors.copy()):
                with suppress(duckdb.ConnectionException):  # It is closed already.
                    connection.interrupt()
            with suppress(duckdb.ResourceInUseException):
                return self.db.close()
            time.sleep(0.01)

    @contextmanager
    def _cursor(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with self.db.cursor() as cursor:
            self._cursors.add(cursor)
            try:
                yield cursor
            finally:
                self._cursors.remove(cursor)


def literal(text: str) -> str:
    """Text as an SQL string, for the places that take no parameter."""
    return "'" + text.replace("'", "''") + "'"


@contextmanager
def open_workspace(settings: Settings, versions: Versions | None = None) -> Iterator[Workspace]:
    root = settings.folder("work")
    sweep(root)
    claim = Claim(root / uuid.uuid4().hex)
    workspace = Workspace(claim.folder, settings, versions)
    # A build makes millions of small objects and no cycles, so frequent collections only cost time.
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        yield workspace
    except BrokenExecutor as error:
        raise ForetypeError(
            "A process of the build was killed, most likely for lack of memory. "
            "It runs one for each core: allow it more memory, or fewer cores with `taskset`."
        ) from error
    except duckdb.OutOfMemoryException as error:
        raise ForetypeError("The build ran out of memory or disk. Raise FORETYPE_MEMORY_LIMIT.") from error
    except (duckdb.IOException, sqlite3.OperationalError) as error:
        raise ForetypeError(f"The build could not write to {root}: {error}. Check its free space.") from error
    except RuntimeError as error:
        if str(error) == "Query interrupted":  # what DuckDB makes of Ctrl-C
            raise KeyboardInterrupt from None
        raise
    finally:
        gc.set_threshold(*thresholds)
        workspace.close()
        claim.remove()
