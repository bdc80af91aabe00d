"""The engine's documents: one for each entry, from which a version can be compared, exported and upgraded."""

from collections.abc import Iterator
from typing import Any

import msgspec

from core.index.entries import parse_entry
from core.index.keys import inner_keys, text_keys
from core.index.manifest import Manifest
from core.text.forms import own_words
from engine import bulk
from indexer.workspace import Workspace


def documents(workspace: Workspace, manifest: Manifest) -> Iterator[bytes]:
    """Weights are ranks reversed, since the engine takes no large or broken number."""
    public, private = manifest.public, manifest.private
    rows = workspace.stream("SELECT rank, locale, scopes, counted, entry FROM entries")
    for rank, locale, scopes, counted, entry in rows:
        entry = workspace.long_data.restored(entry)
        source: dict[str, Any] = {"entry": entry, "counted": True} if counted else {"entry": entry}
        parsed = parse_entry(entry)
        inputs = {"prefix": text_keys(locale, parsed.text, parsed.aliases or ())}
        # The files find an entry by its later words, so the engine need do that only for those beyond them.
        if rank >= (public.entries + private.in_table if scopes else public.in_table):
            inputs["inner"] = inner_keys(locale, text := parsed.searchable(), own_words(text))
        for field, some in inputs.items():
            completion = {"input": some, "weight": public.entries + private.entries - rank}
            if some and scopes:
                source[f"private_{field}"] = completion | {"contexts": {"scope": scopes}}
            elif some:
                source[field] = completion
        yield bulk.action(rank, msgspec.json.encode(source))
