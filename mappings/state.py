"""The index of small documents that outlive versions: locks, histories, blocks, pins, trends and changes."""

STATE_INDEX = {
    "settings": {"number_of_shards": 1, "auto_expand_replicas": "0-2"},
    # Documents are read by id only, so no field is indexed.
    "mappings": {"dynamic": False, "_meta": {"foretype_state": {"format": 1}}},
}
