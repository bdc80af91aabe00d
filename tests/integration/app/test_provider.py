"""The company's own tokens, from a provider of the test's own."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from tests.support import eventually, serving

KEYS = {
    "RS256": rsa.generate_private_key(65537, 2048),
    "ES256": ec.generate_private_key(ec.SECP256R1()),
}


@pytest.fixture
def provider():
    state = SimpleNamespace(published=["RS256"], answering=threading.Event())
    state.answering.set()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.answering.wait(20)
            keys = [
                jwt.get_algorithm_by_name(name).to_jwk(KEYS[name].public_key(), as_dict=True) | {"kid": name}
                for name in state.published
            ]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"keys": keys}).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        state.url = f"http://127.0.0.1:{server.server_port}/keys"
        yield state
        state.answering.set()
        server.shutdown()


def token(algorithm="RS256", typ="JWT", **changed):
    claims = {"sub": "ann", "iss": "https://id.example", "aud": ["search", "mail"], "exp": time.time() + 600}
    claims = {
        name: value for name, value in (claims | {"groups": ["hr"]} | changed).items() if value is not None
    }
    return jwt.encode(claims, KEYS[algorithm], algorithm, {"kid": algorithm, "typ": typ})


def test_its_tokens_open_scopes_and_no_keystroke_waits_for_it(collection, provider):
    version = collection.index([{"text": "salary bands", "scope": "hr"}, {"text": "salad", "scope": ""}])
    oidc = {"jwks_url": provider.url, "issuer": "https://id.example", "audience": "search"}
    with serving(
        "serve", "--workers", "1", FORETYPE_OIDC=json.dumps(oidc | {"collections": [collection.name]})
    ) as node:
        node.await_version(collection, version)

        def ask(given):
            return node.suggest(collection, "salar", given)

        assert eventually(lambda: ask(token()).status == 200)
        assert ask(token()).texts == ask(token(groups="hr", nbf=time.time() + 30)).texts == ["salary bands"]
        assert "salary bands" not in ask(token(groups=None)).texts
        assert ask(collection.token("ann", "hr")).texts == ["salary bands"]
        for claim, wrong in {
            "iss": "x",
            "aud": "mail",
            "exp": 1,
            "nbf": time.time() + 600,
            "sub": None,
        }.items():
            refused = ask(token(**{claim: wrong}))
            assert (refused.status, f"`{claim}`" in refused.body.decode()) == (401, True)

        for usable in (
            token(groups=["hr", "sales ", "x" * 129, ""]),
            token(aud=None, client_id="search"),
            token(typ="application/at+jwt"),
        ):
            assert ask(usable).texts == ["salary bands"]
        for unusable, cause in (
            (token(typ="logout+jwt"), "`typ`"),
            (token(events={"logout": {}}), "`events`"),
            (token(aud="mail", client_id="search"), "`aud`"),
            (token(aud=None, client_id="mail"), "`aud`"),
            (token(groups=None, _claim_names={"groups": "src1"}), "very many groups"),
            (token(groups=None, hasgroups=True), "very many groups"),
        ):
            assert (ask(unusable).status, cause in ask(unusable).json["detail"]) == (401, True)

        # While the provider hangs, a known key works, and an unknown one is refused without waiting for it.
        provider.answering.clear()
        provider.published.append("ES256")
        assert (ask(token("ES256")).status, ask(token(sub="bo")).status) == (401, 200)
        provider.answering.set()
        assert eventually(lambda: ask(token("ES256")).status == 200, 20)

        seen = token("ES256")
        assert ask(seen).status == 200
        provider.published.clear()
        unknown = jwt.encode({}, KEYS["RS256"], "RS256", {"kid": "new"})  # It makes the node fetch the keys.
        assert eventually(lambda: ask(unknown).status == ask(seen).status == 401, 20)
