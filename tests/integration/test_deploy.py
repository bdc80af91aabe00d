import json
import re
import shutil
import subprocess

import pytest

from bench.edge import nginx
from tests.support import ROOT, Service, eventually, serving


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@needs("nginx")
def test_the_edge_keeps_public_replies_briefly_and_a_tokens_never(collection):
    version = collection.index(["lamp", "lamp scam", {"text": "lamp secret", "scope": "board"}])
    token = collection.token("ann", "board", *(f"{n:03}".ljust(128, "x") for n in range(499)))
    with serving("serve", FORETYPE_MAX_AGE_SECONDS="3") as node, nginx(node.url) as (url, log):
        node.await_version(collection, version)
        edge = Service(int(url.rpartition(":")[2]), None, None)
        for _ in range(2):
            assert "lamp secret" in edge.suggest(collection, "lamp", token).texts
            assert "lamp secret" not in edge.suggest(collection, "lamp", collection.token("bob")).texts
            assert edge.suggest(collection, "lamp").texts == ["lamp", "lamp scam"]
        eventually(lambda: edge.suggest(collection, "lamp").headers["X-Cache"] == "HIT")
        collection.run("block", "scam")
        eventually(lambda: edge.suggest(collection, "lamp").texts == ["lamp"])
        for path in ("/", "/metrics", "/v1/collections", f"/admin/collections/{collection.name}"):
            assert edge.get(path).status == 404
        assert "lamp" not in log.read_text()


@needs("nginx")
def test_the_edge_tells_visitors_apart_behind_a_tls_proxy_and_limits_each(collection):
    version = collection.index(["lamp"])
    variables = {"FORETYPE_TRUSTED_PROXIES": "127.0.0.1", "FORETYPE_EVENTS_PER_MINUTE": "1"}
    with serving("serve", "--workers", 1, **variables) as node, nginx(node.url, rate=1) as (url, _):
        node.await_version(collection, version)
        edge, event = Service(int(url.rpartition(":")[2]), None, None), {"type": "search", "query": "lamp"}
        ann, bob = ({"X-Forwarded-For": f"203.0.113.{n}", "X-Forwarded-Proto": "https"} for n in (1, 2))
        assert [edge.post(collection, event, **who).status for who in (ann, bob)] == [202, 202]
        assert b'template="https://' in edge.get(f"/v1/{collection.name}/opensearch.xml", ann).body
        assert {edge.get("/healthz", ann).status for _ in range(500)} == {200, 429}
        assert edge.get("/healthz", bob).status == 200


@needs("promtool")
def test_promtool_accepts_the_metrics_the_alerts_and_the_dashboards_queries(service, collection, tmp_path):
    service.await_version(collection, collection.index(["lamp"]))
    metrics = service.get("/metrics").body
    subprocess.run(["promtool", "check", "metrics"], input=metrics, check=True)
    panels = json.loads((ROOT / "deploy/dashboard.json").read_text())["panels"]
    queries = [
        target["expr"].replace("$__rate_interval", "1m") for panel in panels for target in panel["targets"]
    ]
    rules = [{"record": f"panel:{n}", "expr": query} for n, query in enumerate(queries)]
    (tmp_path / "panels.json").write_text(json.dumps({"groups": [{"name": "panels", "rules": rules}]}))
    subprocess.run(
        ["promtool", "check", "rules", ROOT / "deploy/alerts.yaml", tmp_path / "panels.json"], check=True
    )
    used = set(re.findall(r"foretype_\w+", " ".join(queries) + (ROOT / "deploy/alerts.yaml").read_text()))
    assert used <= set(re.findall(r"foretype_\w+", metrics.decode()))
