import gzip
import json
from xml.etree import ElementTree

import pytest

from tests.support import Collection, run, spawn


@pytest.fixture(scope="module")
def shop(service, tmp_path_factory):
    collection = Collection("default", tmp_path_factory.mktemp("default"))
    collection.index(["lamp"])
    service.await_version(collection, collection.index([{"text": "lamp", "url": "/l"}, "lamp oil"]))
    return collection


def test_schemathesis_finds_no_fault(service, shop, tmp_path):
    admin = run("token", "--admin").strip()
    # Which filters, rows, pins and boosts are valid depends on the collection, so no schema can say.
    (tmp_path / "schemathesis.toml").write_text("""
        [parameters]
        "query.filter" = ""
        [[operations]]
        include-path-regex = "/entries|boost|pin"
        checks.positive_data_acceptance.enabled = false
    """)
    for paths, token in (("^/admin", admin), ("^/(v1|health|ready|metrics)", shop.token("ann"))):
        options = ["--include-path-regex", paths, "-H", f"Authorization: Bearer {token}"]
        with spawn(
            *("run", f"{service.url}/openapi.json", *options, "--max-examples", 10, "--seed", 1),
            program="schemathesis",
            cwd=tmp_path,
        ) as process:
            output = process.communicate(timeout=300)[0]
        assert process.returncode == 0, output


def test_the_admin_api_is_closed_to_everyone_else(service, shop):
    paths = service.get("/openapi.json").json["paths"]
    routes = [(method, path) for path in paths if path.startswith("/admin") for method in paths[path]]
    assert len(routes) > 8
    for method, path in routes:
        for token in (None, "", "wrong", shop.token("ann")):
            headers = {} if token is None else {"Authorization": f"Bearer {token}"}
            assert (
                service.request(method.upper(), path.format(collection="default", id=1), "{}", headers).status
                == 401
            )


def test_an_address_bar_can_follow_the_description(service, collection):
    service.await_version(collection, collection.index(["lamp", "lamp oil"]))
    description = ElementTree.fromstring(service.get(f"/v1/{collection.name}/opensearch.xml").body)
    template = description.find("{*}Url[@type='application/x-suggestions+json']").get("template")
    reply = service.get(template.removeprefix(service.url).format(searchTerms="la"))
    assert reply.headers["Content-Type"] == "application/x-suggestions+json"
    assert json.loads(reply.body) == ["la", ["lamp", "lamp oil"]]


@pytest.mark.parametrize("path", ["/metrics", "/v1/collections"])
def test_only_an_admin_or_a_direct_private_caller_learns_the_collections_names(service, shop, path):
    admin = {"Authorization": f"Bearer {run('token', '--admin').strip()}"}
    assert service.get(path).status == 200
    for outside in (
        {"X-Forwarded-For": "10.0.0.1"},
        {"X-Real-IP": "8.8.8.8"},
        {"Origin": "https://example.org"},
    ):
        assert (service.get(path, outside).status, service.get(path, outside | admin).status) == (401, 200)


def test_the_widget_fits_its_budget(service):
    assert len(gzip.compress(service.get("/widget.js").body)) < 10_000
