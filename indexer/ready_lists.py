"""Making the lists for the keystrokes that people are likeliest to type, from a version's finished segments."""

from functools import partial
from pathlib import Path

from core.index.manifest import LISTS_VERSION, READY_LISTS, Manifest
from core.index.store import Pair, write_store
from indexer.parallel import batches
from indexer.workspace import Workspace
from suggest.overlays import Overlays
from suggest.reader import Reader
from suggest.ready_lists import MAX_TYPED_CHARS, list_key, make_list

_MAX_LISTS = 80_000
_MAX_LISTS_PER_ENTRY = 0.5  # so that a small collection's build stays quick
_MAX_FILE_BYTES = 128 << 20
_LISTS_AT_ONCE = 4_000


def write_ready_lists(workspace: Workspace, manifest: Manifest) -> list[Path]:
    """They serve only callers with no token, and a list of code has no `Validity`."""
    if (
        manifest.needs_token
        or manifest.has_code
        or not (likeliest := _likeliest_keystrokes(workspace, manifest))
    ):
        return []
    lists: list[Pair] = []
    size, make = 0, partial(_make, manifest.model_copy(), workspace.folder)
    for some in workspace.pool.map(make, batches(likeliest, _LISTS_AT_ONCE)):
        lists += some
        if (size := size + sum(len(stored) for _, stored in some)) > _MAX_FILE_BYTES:
            break
    with write_store(path := workspace.folder / READY_LISTS) as store:
        store.put(READY_LISTS, sorted(lists))
    manifest.lists_version = LISTS_VERSION
    return [path]


def _likeliest_keystrokes(workspace: Workspace, manifest: Manifest) -> list[str]:
    """People type the start of a text, or of one of its words, about as often as that text is popular."""
    wanted = min(int(manifest.public.in_table * _MAX_LISTS_PER_ENTRY), _MAX_LISTS)
    starts = workspace.stream(f"""
        WITH best AS (
            SELECT lower(entry ->> 1)[:{MAX_TYPED_CHARS}] AS text, exp(popularity) AS weight FROM entries
            WHERE rank < {min(manifest.public.in_table, 3 * _MAX_LISTS)} AND locale = ''
        ),
        words AS (
            SELECT unnest(split(text, ' ')) || ' ' AS text, weight / len(split(text, ' ')) AS weight FROM best
        ),
        typed AS (FROM best UNION ALL SELECT text, sum(weight) FROM words GROUP BY text)
        SELECT text[:letters] AS start FROM (SELECT *, unnest(range(length(text) + 1)) AS letters FROM typed)
        GROUP BY start ORDER BY sum(weight)::FLOAT DESC, start LIMIT {wanted}
    """)
    return [start for (start,) in starts]


def _make(manifest: Manifest, folder: Path, keystrokes: list[str]) -> list[Pair]:
    overlays = Overlays(Reader(manifest, folder))
    return [
        (list_key(typed), stored) for typed in sorted(keystrokes) if (stored := make_list(overlays, typed))
    ]
