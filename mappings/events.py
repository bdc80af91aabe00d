"""The index of events, for all collections. Each document carries its format number."""

from typing import Any

FORMAT = 1

FIELDS = {
    **{
        name: {"type": "keyword"}
        for name in ("collection", "type", "query", "name", "user", "known", "version")
    },
    **{name: {"type": "integer"} for name in ("position", "saved", "bucket")},
    "time": {"type": "date", "format": "epoch_millis"},
    "results": {"type": "double"},
    "private": {"type": "boolean"},
    "found": {"type": "boolean"},
}


def events_meta(user_key: str | None = None) -> dict[str, Any]:
    return {"foretype_events": {"format": FORMAT}, "user_key": user_key}


def events_index(alias: str, shards: int) -> dict[str, Any]:
    return {
        "aliases": {alias: {}},
        # Unless the interval is set, an index that nobody has searched lately stops refreshing.
        "settings": {"number_of_shards": shards, "auto_expand_replicas": "0-1", "refresh_interval": "1s"},
        "mappings": {
            "dynamic": False,
            "_meta": events_meta(),
            "properties": FIELDS,
        },
    }
