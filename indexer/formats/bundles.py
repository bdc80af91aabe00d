"""Files that hold several tables: a zip, or an Excel workbook."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from core.decoding import as_text
from core.errors import ForetypeError
from core.rows.columns import listed
from core.sources import Source
from indexer.formats import inputs
from indexer.formats.headers import TABLE_SUFFIXES, Header, find_header, first_lines, has_usual_names
from indexer.formats.workbooks import write_sheets
from indexer.tally import Tally

ZIP = b"PK\x03\x04"
MAX_FILES = 10_000
MAX_ZIP_BYTES = 32 << 30
MAX_WORKBOOK_BYTES = 1 << 30


class Part(NamedTuple):
    """A zip's member or a workbook's sheet, as a file of its own."""

    name: str  # for messages
    path: Path
    is_sheet: bool = False  # If so, it was written as TSV in UTF-8.
    doubts: tuple[tuple[int, str], ...] = ()  # as `write_sheets` gives them

    def reading(self, source: Source) -> Source:
        as_written = {"format": "lines" if source.format == "lines" else "tsv", "encoding": "utf-8"}
        return source.model_copy(update=as_written) if self.is_sheet else source


def tables_in(name: str, bundle: Path, source: Source, tally: Tally) -> list[Part]:
    """The parts that have a text column. If none has, as in a zip of logs, all of them."""
    if not (parts := _unpacked(name, bundle, bundle.parent)):
        raise ForetypeError(f"{name} holds no table.")
    headers = {part: header for part in parts if (header := _header_of(part, part.reading(source)))}
    kept = [part for part, header in headers.items() if has_usual_names(header)] or list(headers)
    if parts[0].is_sheet and len(kept) > 1:
        raise ForetypeError(
            f"{kept[0].name} and {kept[1].name} both have a text column. Hide one, or save one as CSV."
        )
    kept = kept or (parts[:1] if parts[0].is_sheet else parts)
    if left_out := [part.name.removeprefix(name).lstrip("/, ") for part in parts if part not in kept]:
        tally.notes.append(f"Left out of {Path(name).name}, for lack of a text column: {listed(left_out)}.")
    return kept


def _header_of(part: Part, source: Source) -> Header | None:
    if source.format in ("csv", "tsv") or inputs.suffix(part.name) in TABLE_SUFFIXES:
        with (
            inputs.opened(part.name, part.path) as reader,
            as_text(reader, source.encoding, "replace") as text,
        ):
            lines = first_lines(text, source)
        with suppress(ForetypeError):
            return find_header(part.name, lines, source, is_table=True)
    return None


def _unpacked(name: str, bundle: Path, folder: Path) -> list[Part]:
    """Write each part into the folder, under a name of our own."""
    try:
        with zipfile.ZipFile(bundle) as archive:
            members, is_workbook = archive.infolist(), "xl/workbook.xml" in archive.namelist()
            limit = MAX_WORKBOOK_BYTES if is_workbook else MAX_ZIP_BYTES
            if len(members) > MAX_FILES or sum(member.file_size for member in members) > limit:
                raise ForetypeError(f"{name} is over the limit of {MAX_FILES:,} files or {limit >> 30} GiB.")
            if "mimetype" in archive.namelist():  # OpenDocument
                raise ForetypeError(
                    f"{name} is a kind of document that cannot be read. Save it as .xlsx or CSV."
                )
            return list(_sheets(name, bundle, folder) if is_workbook else _members(name, archive, folder))
    # Besides their own errors, the libraries raise these for an encrypted member and for broken XML.
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        LookupError,
        ValueError,
        SyntaxError,
    ) as error:
        raise ForetypeError(f"Cannot read {name}: {error}") from None


def _members(name: str, archive: zipfile.ZipFile, folder: Path) -> Iterator[Part]:
    for number, member in enumerate(sorted(archive.infolist(), key=lambda member: member.filename)):
        if not (member.is_dir() or inputs.is_hidden(PurePosixPath(member.filename))):
            with archive.open(member) as packed, (path := folder / str(number)).open("wb") as file:
                shutil.copyfileobj(packed, file)
            yield Part(f"{name}/{member.filename}", path)


def _sheets(name: str, bundle: Path, folder: Path) -> Iterator[Part]:
    for title, path, doubts in write_sheets(bundle, folder):
        yield Part(f"{name}, sheet {title!r}", path, is_sheet=True, doubts=tuple(doubts.items()))
