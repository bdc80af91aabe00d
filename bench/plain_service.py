"""The baseline to beat: Flask in front of a completion field, one engine call a keystroke.

    python plain_service.py phrases.tsv            # loads the index `plain`
    gunicorn -w2 -k gthread --threads 4 plain_service:app

ENGINE_URL names the engine. GET /suggest?q= answers exact matches, then fuzzy ones.
"""

import json
import os
import sys
from pathlib import Path

import urllib3
from flask import Flask, Response, jsonify, request

URL = os.environ.get("ENGINE_URL", "http://127.0.0.1:9200")
CREDENTIALS = urllib3.make_headers(basic_auth=urllib3.util.parse_url(URL).auth)
ENGINE = urllib3.connection_from_url(URL, maxsize=4, headers=CREDENTIALS)
app = Flask(__name__)


@app.get("/suggest")
def suggest() -> Response:
    exact = {"prefix": request.args["q"], "completion": {"field": "text", "size": 10}}
    fuzzy = {**exact, "completion": {"field": "text", "size": 10, "fuzzy": {"unicode_aware": True}}}
    reply = ENGINE.request(
        "POST",
        "/plain/_search?filter_path=suggest.*.options.text",
        json={"_source": False, "suggest": {"exact": exact, "fuzzy": fuzzy}},
    )
    if reply.status != 200:
        raise RuntimeError(reply.data.decode())
    found = reply.json().get("suggest", {})
    texts = [o["text"] for tier in ("exact", "fuzzy") for hit in found.get(tier, []) for o in hit["options"]]
    return jsonify(suggestions=[{"text": text} for text in list(dict.fromkeys(texts))[:10]])


def load(phrases: Path) -> None:
    rows = [line.split("\t") for line in phrases.read_text().splitlines()[1:]]
    ENGINE.request("DELETE", "/plain")
    ENGINE.request(
        "PUT",
        "/plain",
        json={
            "settings": {"number_of_shards": 1, "number_of_replicas": 0, "refresh_interval": -1},
            "mappings": {"properties": {"text": {"type": "completion", "analyzer": "keyword"}}},
        },
    )
    for start in range(0, len(rows), 10_000):
        body = "".join(
            '{"index":{}}\n' + json.dumps({"text": {"input": text, "weight": int(count)}}) + "\n"
            for text, count in rows[start : start + 10_000]
        )
        reply = ENGINE.request(
            "POST",
            "/plain/_bulk?filter_path=errors",
            body=body,
            headers=CREDENTIALS | {"content-type": "application/x-ndjson"},
        )
        if reply.json() != {"errors": False}:
            raise RuntimeError(reply.data.decode())
    for step in ("_refresh", "_forcemerge?max_num_segments=1", "_refresh"):
        ENGINE.request("POST", f"/plain/{step}")


if __name__ == "__main__":
    load(Path(sys.argv[1]))
