"""TLS, credentials and overload, through a gateway in front of the real engine."""

import json
import ssl
from base64 import b64encode
from contextlib import closing

import pytest
import trustme

from core.errors import ForetypeError
from core.settings import load_settings
from engine import bulk
from engine.connection import connect
from engine.refusals import EngineError
from tests.gateway import gateway
from tests.support import free_port, run, spawn


@pytest.fixture
def guarded(engine, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    for name in ("USER", "PASSWORD", "API_KEY"):
        monkeypatch.delenv(f"FORETYPE_ENGINE_{name}", raising=False)
    monkeypatch.setenv("FORETYPE_ENGINE_CA_FILE", str(tmp_path / "ca.pem"))
    accepted = ("ApiKey s3cret", f"Basic {b64encode(b'ann:s3cret/').decode()}")
    with gateway(
        engine, lambda request, _: request.headers["authorization"] not in accepted and (401, {}), tls
    ) as address:
        yield address


@pytest.mark.parametrize(
    "variables",
    [
        {"URL": "https://ann:s3cret%2F@{}"},
        {"URL": "https://{}", "API_KEY": "s3cret"},
        {"URL": "https://{}", "USER": "ann", "PASSWORD": "s3cret/"},
    ],
)
def test_the_main_job_runs_with_credentials_over_tls(guarded, collection, monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(f"FORETYPE_ENGINE_{name}", value.format(guarded))
    collection.index(["safe"])
    assert collection.texts("sa") == ["safe"]
    assert run("engine", "url") == f"https://{guarded}\n"


@pytest.mark.parametrize(
    ("url", "trusted", "message"),
    [
        ("https://ann:wr0ng@{}", True, "refused the credentials"),
        ("https://ann:wr0ng@{}", False, "FORETYPE_ENGINE_CA_FILE"),
        ("https://ann:wr0ng/x@{}", True, "must be like"),
        ("ann:wr0ng@{}", True, "must be like"),
    ],
)
def test_failures_name_the_cause_and_not_the_password(guarded, monkeypatch, url, trusted, message):
    if not trusted:
        monkeypatch.delenv("FORETYPE_ENGINE_CA_FILE")
    with spawn("versions", FORETYPE_ENGINE_URL=url.format(guarded)) as process:
        output = "".join(process.communicate(timeout=60))
    assert message in output
    assert "wr0ng" not in output


def test_a_dead_node_is_passed_over(engine, collection, monkeypatch):
    with gateway(engine, lambda *_: None) as address:
        monkeypatch.setenv("FORETYPE_ENGINE_URL", f"http://127.0.0.1:{free_port()}, http://{address}")
        collection.index(["alive"])
        assert collection.texts("a") == ["alive"]


def test_overload_is_retried_for_whole_batches_and_single_items(engine, collection, monkeypatch):
    batches = []

    def overloaded(request, body):
        if "_bulk" not in request.path:
            return None
        batches.append(lines := body.splitlines(keepends=True))
        if len(batches) == 1:
            return 429, {}
        if len(batches) == 2:
            stored = engine.request("POST", request.path, b"".join(lines[:2]))["items"]
            return 200, {
                "errors": True,
                "items": [*stored, {"index": {"status": 429, "error": {"type": "busy"}}}],
            }
        return None

    with gateway(engine, overloaded) as address:
        monkeypatch.setenv("FORETYPE_ENGINE_URL", f"http://{address}")
        collection.index(["a", "b"])
    assert [len(lines) // 2 for lines in batches[:3]] == [2, 2, 1]


def test_documents_that_go_missing_fail_the_build(engine, collection, monkeypatch):
    with gateway(engine, lambda _, body: b'{"entry":"[' in body and (200, {"errors": False})) as address:
        monkeypatch.setenv("FORETYPE_ENGINE_URL", f"http://{address}")
        with pytest.raises(ForetypeError, match=r"documents of .* are stored"):
            collection.index(["a"], gated=True)
        assert list(collection.states().values()) == ["refused"]


def test_an_item_rejected_inside_a_successful_reply_is_an_error(collection):
    with (
        collection.versions() as versions,
        versions.drafting() as draft,
        closing(connect(load_settings())) as engine,
        pytest.raises(EngineError, match="rejected a document"),
    ):
        bulk.load(engine, draft.index, [bulk.action(1, b'{"prefix": "a\\u001fb"}')])


@pytest.mark.parametrize("fault", ["a shard is unassigned", "a reply is lost and its request is sent again"])
def test_a_short_read_of_an_index_fails_the_build(engine, collection, monkeypatch, fault):
    monkeypatch.setattr("engine.scroll.PAGE", 2)
    source, lost = f"{engine.prefix}.{collection.name}-source", []
    for n in range(6):
        engine.request("POST", f"/{source}/_doc?refresh=true", {"text": f"row {n}"})

    def disturb(request, body):
        if request.path != "/_search/scroll" or request.command != "POST" or lost:
            return None
        lost.append(reply := engine.request("POST", request.path, json.loads(body)))
        return (
            (200, reply | {"_shards": {"total": 2, "successful": 1, "failed": 0}})
            if "shard" in fault
            else (503, {})
        )

    with gateway(engine, disturb) as one, gateway(engine, disturb) as other:
        monkeypatch.setenv("FORETYPE_ENGINE_URL", f"http://{one},http://{other}")
        with pytest.raises(EngineError, match="Some shards" if "shard" in fault else "sent 4 of the 6"):
            collection.run("index", "terms", f"engine:{source}")
