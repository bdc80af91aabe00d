"""Where the steps of the aggregation run: in the workspace's DuckDB, or on Apache Spark."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

import fsspec

from core.errors import ForetypeError, missing_extra
from indexer.workspace import Workspace, literal


class Aggregator(Protocol):
    def table(self, name: str, sql: str) -> None: ...
    def view(self, name: str, sql: str) -> None: ...
    def stream(self, sql: str) -> Iterator[Any]: ...


class _Spark:
    def __init__(self, session: Any) -> None:
        self._session = session

    def table(self, name: str, sql: str) -> None:
        # Without the checkpoint, each later step would plan all the earlier ones again.
        self._session.sql(sql).localCheckpoint().createOrReplaceTempView(name)

    def view(self, name: str, sql: str) -> None:
        self._session.sql(sql).createOrReplaceTempView(name)

    def stream(self, sql: str) -> Iterator[Any]:
        return map(tuple, self._session.sql(sql).toLocalIterator())


@contextmanager
def aggregator(workspace: Workspace, inputs: Sequence[str]) -> Iterator[Aggregator]:
    """For Spark, the input tables travel as Parquet. Users are already hashed in them."""
    master, scratch = workspace.settings.spark, workspace.settings.spark_scratch
    if not master:
        yield workspace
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
            for name in inputs:
                local = workspace.folder / f"{name}.parquet"
                workspace.db.execute(f"COPY (FROM {name}) TO {literal(str(local))}")
                store.put_file(str(local), f"{folder}/{local.name}")
                session.read.parquet(f"{shared}/{local.name}").createOrReplaceTempView(name)
            yield _Spark(session)
    except PySparkException as error:
        raise ForetypeError(f"Spark at {master} failed: {str(error).strip()[:500]}") from None
    finally:
        if store.exists(folder):
            store.rm(folder, recursive=True)
