"""What git knows of a folder. Nothing in a repository's configuration is ever run."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from dulwich.errors import NotGitRepository
from dulwich.object_store import iter_tree_contents
from dulwich.objects import Commit
from dulwich.repo import Repo

from core.errors import ForetypeError


def is_bare(folder: Path) -> bool:
    return (folder / "HEAD").is_file() and (folder / "objects").is_dir() and (folder / "config").is_file()


def checkout_around(folder: Path) -> Path | None:
    return next((one for one in (folder, *folder.parents) if (one / ".git").exists()), None)


def tracked_in(folder: Path) -> set[str]:
    """The paths that git tracks below the folder, from the folder on. Empty if it is in no checkout."""
    if not (top := checkout_around(folder)):
        return set()
    with suppress(NotGitRepository), _opened(top) as repository:
        if Path(repository.index_path()).exists():
            paths = map(PurePosixPath, map(os.fsdecode, repository.open_index()))
            below = folder.relative_to(top)
            return {str(path.relative_to(below)) for path in paths if path.is_relative_to(below)}
    return set()


def head_of(folder: Path) -> str:
    """The commit's id, or `HEAD` if there is none."""
    top = folder if is_bare(folder) else checkout_around(folder)
    if top:
        with suppress(NotGitRepository), _opened(top) as repository, suppress(KeyError):
            return repository.head().decode()
    return "HEAD"


def files_at_head(mirror: Path) -> Iterator[tuple[str, bytes]]:
    with _opened(mirror) as repository:
        try:
            commit = repository[repository.head()]
        except KeyError:
            raise ForetypeError(f"{mirror} is a bare repository whose HEAD names no commit.") from None
        for entry in (
            iter_tree_contents(repository.object_store, commit.tree) if isinstance(commit, Commit) else ()
        ):
            if stat.S_ISREG(entry.mode):
                yield os.fsdecode(entry.path), repository[entry.sha].as_raw_string()


@contextmanager
def _opened(folder: Path) -> Iterator[Repo]:
    try:
        with Repo(folder) as repository:
            yield repository
    except (NotGitRepository, ForetypeError):
        raise
    except Exception as error:  # dulwich has no one class for a format that it does not know, or for damage.
        raise ForetypeError(f"Cannot read the git repository {folder}: {error!r}") from None
