"""The segments of the waiting changes, in files beside their version's. One worker writes each, and all map it."""

import hashlib
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from core.errors import ForetypeError
from core.index.arrays import Arrays, read_arrays, write_arrays
from core.index.manifest import FORMAT
from core.index.segment import Segment
from suggest.shelf import Shelf, segment_of

_PREFIX = f"changes.{FORMAT}.segment."  # and then the file's checksum


class SharedShelf(Shelf):
    """Each worker knows by itself which entries it wants. So a full disk or a lost file costs only the sharing."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, FileLock(folder / "changes.lock")
        self._files: dict[Segment, Path] = {}

    @contextmanager
    def opened(self, own: Iterable[Segment]) -> Iterator[Iterable[Segment]]:
        with ExitStack() as stack:
            # The lock would bring back the folder of a version that was dropped or erased.
            if self._folder.is_dir():
                with suppress(OSError):
                    stack.enter_context(self._lock)
            in_memory = [segment for segment in own if segment not in self._files]
            paths = set(self._folder.glob(f"{_PREFIX}*"))
            self._files = {segment: path for segment, path in self._files.items() if path in paths}
            for path in paths - set(self._files.values()):
                with suppress(OSError, ForetypeError):
                    if path.name == _name_for(path):
                        self._files[segment_of(read_arrays(path))] = path
                    else:
                        path.unlink()
            yield [*in_memory, *self._files]

    def add(self, arrays: Arrays) -> Segment:
        partial = self._folder / f"{uuid.uuid4().hex}.partial"
        try:
            path = write_arrays(partial, arrays).replace(self._folder / _name_for(partial))
            self._files[segment := segment_of(read_arrays(path))] = path
        except OSError:
            with suppress(OSError):
                partial.unlink()
            return super().add(arrays)
        return segment

    def remove(self, segment: Segment) -> None:
        if path := self._files.pop(segment, None):
            with suppress(OSError):
                path.unlink()


def _name_for(path: Path) -> str:
    with path.open("rb") as file:
        return _PREFIX + hashlib.file_digest(file, "sha256").hexdigest()
