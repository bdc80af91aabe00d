import random
from collections import Counter

import pytest

from core.settings import CollectionSettings, load_settings
from core.sources import Source
from indexer.context import Reading
from indexer.reading import read_rows
from indexer.tally import Tally
from indexer.workspace import open_workspace

# pyspark leaves its sockets to the garbage collector.
pytestmark = [pytest.mark.spark, pytest.mark.filterwarnings("default")]


@pytest.mark.parametrize("aggregated", [False, True])
def test_spark_and_duckdb_give_the_same_weights(tmp_path, aggregated):
    rng = random.Random(1)
    lines = ["query,user,time,count,language,region,clicked,results,scope"]
    for _ in range(6_000):
        query, user = (
            f"{rng.choice(['item', 'Item', 'items', 'café', 'red café'])} {int(rng.paretovariate(0.4)) % 300}",
            rng.randrange(90),
        )
        moment, locale = 1_700_000_000 + rng.randrange(40 * 86_400), rng.choice(["de,CH", "en,", ","])
        rest = f"{rng.randint(1, 9)},{locale},{rng.random() < 0.2},{rng.randrange(6)},{'team' * (user < 20)}"
        lines += [f"{query[:2]},{user},{moment - 2},{rest}", f"{query},{user},{moment},{rest}"]
    (tmp_path / "log.csv").write_text("\n".join(lines))
    source = Source(kind="searches", paths=[str(tmp_path / "log.csv")], aggregated=aggregated)
    results = []
    for spark in (None, "local[2]"):
        with open_workspace(load_settings(spark=spark)) as workspace:
            rows = read_rows(
                Reading(workspace, CollectionSettings(sources=[source]), tally=(tally := Tally()))
            )
            weights = Counter()
            for row in rows:
                weights[row.scope, row.locale, row.text] += float(row.count_)
            results.append((weights, tally.lines()))
    (duckdb, duckdb_summary), (spark, spark_summary) = results
    assert len(duckdb) > 200
    assert sum(locale == "runs" for _, locale, _ in duckdb) > 100
    assert any("merged into" in line for line in duckdb_summary)
    assert spark == pytest.approx(duckdb, rel=1e-7)
    assert spark_summary == duckdb_summary
