"""Where the steps of the aggregation run: in the workspace's DuckDB, or on Apache Spark."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import fsspec

from core.errors import ForetypeError, missing_extra
from indexer.workspace import Workspace, literal


class Aggregator(Protocol):
    """Runs SQL. `copy_in` copies a table or view of the workspace to it, and `copy_out` copies one back."""

    def copy_in(self, name: str) -> None: ...
    def copy_out(self, name: str) -> None: ...
    def table(self, name: str, sql: str) -> None: ...
    def view(self, name: str, sql: str) -> None: ...
    def stream(self, sql: str) -> Iterator[Any]: ...


class _DuckDB:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def copy_in(self, name: str) -> None:
        """It works in the workspace itself."""

    def copy_out(self, name: str) -> None:
        """Likewise."""

    def table(self, name: str, sql: str) -> None:
        self._workspace.table(name, sql)

    def view(self, name: str, sql: str) -> None:
        self._workspace.view(name, sql)

    def stream(self, sql: str) -> Iterator[Any]:
        return self._workspace.stream(sql)


class _Spark:
    """Tables travel as Parquet, through a folder that its executors share. Users are already hashed in them."""

    def __init__(self, session: Any, workspace: Workspace, shared: str) -> None:
        self._session, self._workspace, self._shared = session, workspace, shared
        self._store, self._folder = fsspec.url_to_fs(shared)

    def copy_in(self, name: str) -> None:
        local = self._workspace.folder / f"{name}.parquet"
        self._workspace.db.execute(f"COPY (FROM {name}) TO {literal(str(local))}")
        self._store.put_file(str(local), f"{self._folder}/{local.name}")
        self._session.read.parquet(f"{self._shared}/{local.name}").createOrReplaceTempView(name)

    def copy_out(self, name: str) -> None:
        local = self._workspace.folder / self._workspace.name(name)
        self._session.table(name).write.parquet(f"{self._shared}/{local.name}")
        self._store.get(f"{self._folder}/{local.name}", str(local), recursive=True)
        self._workspace.table(name, f"FROM read_parquet({literal(f'{local}/*.parquet')})")

    def table(self, name: str, sql: str) -> None:
        # Without the checkpoint, each later step would plan all the earlier ones again.
        self._session.sql(sql).localCheckpoint().createOrReplaceTempView(name)

    def view(self, name: str, sql: str) -> None:
        self._session.sql(sql).createOrReplaceTempView(name)

    def stream(self, sql: str) -> Iterator[Any]:
        return map(tuple, self._session.sql(sql).toLocalIterator())


@contextmanager
def aggregator(workspace: Workspace) -> Iterator[Aggregator]:
    master, scratch = workspace.settings.spark, workspace.settings.spark_scratch
    if not master:
        yield _DuckDB(workspace)
        return
    with missing_extra("spark"):
        from pyspark.errors import PySparkException
        from pyspark.sql import SparkSession
    if not (scratch or master.startswith("local")):
        raise ForetypeError(
            "Set FORETYPE_SPARK_SCRATCH to a folder or bucket that Spark's executors can read."
        )
    shared = f"{scratch or workspace.folder}/foretype-{workspace.folder.name}"
    store, folder = fsspec.url_to_fs(shared)
    builder = (
        SparkSession.Builder()
        .master(master)
        .appName("foretype")
        .config("spark.ui.showConsoleProgress", False)
    )
    if master.startswith("local"):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")  # or it listens on the network
        builder = builder.config(
            map={
                "spark.ui.enabled": False,
                "spark.driver.host": "127.0.0.1",
                "spark.sql.shuffle.partitions": 8,
            }
        )
    try:
        with builder.getOrCreate() as session:
            store.makedirs(folder, exist_ok=True)
            yield _Spark(session, workspace, shared)
    except PySparkException as error:
        raise ForetypeError(f"Spark at {master} failed: {str(error).strip()[:500]}") from None
    finally:
        if store.exists(folder):
            store.rm(folder, recursive=True)
