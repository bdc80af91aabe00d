"""A version with its blocks, pins and waiting changes, as one file that any supported engine can load.

The file is gzipped JSON Lines: a header, each waiting change, each document as `[id, source]`, and last the SHA-256
of all the lines before. The documents are the chunks of the version's ledger, and then its entries. Earlier formats
have the chunks of its other files too. Both ways stream the entries, so memory does not grow with them.
"""

import gzip
import hashlib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import fsspec
import msgspec
from fsspec.implementations.local import LocalFileSystem
from pydantic import TypeAdapter

from core.changes import Change
from core.errors import ForetypeError
from core.index.manifest import LEDGER, Manifest
from core.ledger.ledger import Ledger
from core.rows.row import Row
from core.rules import Rules, StoredRules
from core.settings import NAME
from engine.client import Engine
from engine.scroll import hits
from engine.stores import files
from engine.stores.ledgers import PUTS, known_changes, read_ledger
from engine.stores.rules import RuleBook
from engine.stores.version import Version, rows_in
from engine.stores.versions import Versions

FORMAT = 3
MAX_LINE_BYTES = 128 << 20


class Export(NamedTuple):
    """An export that is being read."""

    url: str
    collection: str | None  # None in a file that does not name it
    version: str
    manifest: Manifest
    rules: Rules
    changes: list[Change]
    ledger: Ledger  # the changes that the version holds already
    rows: Iterator[Row]  # The checksum is checked after the last of them.


def export(versions: Versions, version: Version, url: str) -> None:
    versions.require_state()
    changes = known_changes(versions.engine, versions.collection, version).waiting
    header = {
        "foretype_export": FORMAT,
        "collection": versions.collection,
        "version": version.name,
        "manifest": version.manifest.model_dump(mode="json"),
        "rules": RuleBook(versions.state, versions.collection).read().model_dump(mode="json"),
        "changes": len(changes),
    }
    store, path = _store(url)
    checksum = hashlib.sha256()
    # In a transaction, a failed export leaves an earlier file of that name as it was.
    with store.transaction, store.open(path, "wb") as raw, gzip.GzipFile("", "wb", 3, raw) as file:
        for record in chain([header], changes, _documents(versions.engine, version)):
            checksum.update(line := msgspec.json.encode(record) + b"\n")
            file.write(line)
        file.write(msgspec.json.encode({"sha256": checksum.hexdigest()}))
    if isinstance(store, LocalFileSystem):
        Path(path).chmod(0o600)  # It may hold private rows.


@contextmanager
def opened(url: str) -> Iterator[Export]:
    """Within the block, any damage that comes to light is reported as such."""
    with _reading(url) as file:
        records = _checked(file)
        header = next(records)
        if header["foretype_export"] not in range(1, FORMAT + 1):
            raise ForetypeError(
                f"{url} has format {header['foretype_export']}, but this Foretype reads format {FORMAT}. "
                "Upgrade Foretype."
            )
        collection, version = header.get("collection"), header["version"]
        if not all(map(NAME.fullmatch, (collection or version, version))):
            raise ValueError("its collection or version has no valid name")
        manifest = Manifest.read(header["manifest"])
        if manifest.is_newer:
            manifest.require_current(url)
        changes = [msgspec.convert(one, Change) for one in islice(records, header.get("changes", 0))]

        def fetch(name: str, path: Path) -> None:
            chunks = (document for key, document in records if key.startswith(f"{name}."))
            files.assemble(islice(chunks, manifest.files[name].chunks), url, manifest.files[name], path, iter)

        yield Export(
            url,
            collection,
            version,
            manifest,
            TypeAdapter(StoredRules).validate_python(header["rules"]),
            changes,
            read_ledger(manifest, fetch),
            rows_in((document for _, document in records), manifest),
        )


def _documents(engine: Engine, version: Version) -> Iterator[Any]:
    chunks = [f"{name}.{n}" for name, stored in version.manifest.files.items() for n in range(stored.chunks)]
    for chunk in chunks:  # one by one, since a page of them would be gigabytes
        if chunk.partition(".")[0] in (LEDGER, PUTS):  # A restore writes the other files anew.
            yield chunk, engine.request("GET", f"/{version.index}/_doc/{chunk}")["_source"]
    found = len(chunks)
    for hit in hits(engine, version.index, {"bool": {"must_not": {"ids": {"values": chunks}}}}):
        found += 1
        yield hit["_id"], hit["_source"]
    if found != version.manifest.documents:
        raise ForetypeError(f"{version.index} holds {found:,} documents of {version.manifest.documents:,}.")


def _checked(file: gzip.GzipFile) -> Iterator[Any]:
    checksum = hashlib.sha256()
    while line := file.readline(MAX_LINE_BYTES):
        record = msgspec.json.decode(line)
        if "sha256" in record:
            if record["sha256"] != checksum.hexdigest() or file.read(1):
                raise ValueError(f"expected SHA-256 {record['sha256']}, found {checksum.hexdigest()}")
            return
        checksum.update(line)
        yield record
    raise ValueError("it ends early")


@contextmanager
def _reading(url: str) -> Iterator[gzip.GzipFile]:
    store, path = _store(url)
    raw: IO[bytes]
    with store.open(path, "rb") as raw, gzip.GzipFile(fileobj=raw) as file:
        try:
            yield file
        except (
            ValueError,
            KeyError,
            TypeError,
            EOFError,
            RecursionError,
            gzip.BadGzipFile,
            zlib.error,
        ) as error:
            raise ForetypeError(
                f"{url} is damaged, or is not an export: {error}. Nothing was changed."
            ) from None


def _store(url: str) -> tuple[Any, str]:
    try:
        store, path = fsspec.url_to_fs(url)
    except (ImportError, ValueError) as error:
        raise ForetypeError(f"Cannot open {url}: {error}") from None
    return store, path
