"""The index of one version: a document for each entry, and the chunks of its files."""

from typing import Any

from elasticsearch.dsl import Binary, Boolean, Completion, Index, Keyword, Mapping

from core.index.keys import MAX_KEY_BYTES
from core.index.manifest import Manifest


def version_index(manifest: Manifest, shards: int) -> dict[str, Any]:
    mapping = Mapping()
    mapping.meta("dynamic", "strict")
    mapping.meta("meta", foretype=manifest.model_dump(mode="json"))
    for field in ("prefix", "inner"):
        # Keys arrive folded. The default analyzer would drop digits, and cut them at 50 characters.
        whole_keys: dict[str, Any] = {"analyzer": "keyword", "max_input_length": MAX_KEY_BYTES}
        mapping.field(field, Completion(**whole_keys))
        # The engine refuses a question to these fields that names no scope.
        mapping.field(
            f"private_{field}", Completion(**whole_keys, contexts=[{"name": "scope", "type": "category"}])
        )
    mapping.field("entry", Keyword(index=False, doc_values=False))
    mapping.field("counted", Boolean(index=False, doc_values=False))
    mapping.field("chunk", Binary())

    index = Index("version")
    # Replicas are added after the load, so that the keys are indexed only once.
    index.settings(number_of_shards=shards, number_of_replicas=0, refresh_interval=-1)
    return {**index.to_dict(), "mappings": mapping.to_dict()}
