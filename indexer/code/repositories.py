"""From a source's paths to parsed files, each in a named repository."""

import hashlib
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from pygments.lexers import find_lexer_class_for_filename

from core.errors import ForetypeError
from core.sources import Source
from core.text.folding import clean
from indexer.code import ctags, git
from indexer.code.files import File, files_in
from indexer.code.symbols import Parsed, language_of, parse
from indexer.formats import inputs
from indexer.tally import Tally

# Pygments' modules for what has no definitions.
_NOT_CODE = ("configs", "css", "data", "diff", "html", "make", "markup", "special", "templates", "textfmts")


class Repository(NamedTuple):
    """What all the files of one repository share."""

    name: str
    url_template: str
    commit: str
    scopes: tuple[str, ...]  # their tags
    folder: str  # a hash of its path

    @classmethod
    def of(cls, folder: Path, name: str, url_template: str, scopes: Iterable[str]) -> "Repository":
        commit = git.head_of(folder) if "{commit}" in url_template else ""
        return cls(name, url_template, commit, tuple(scopes), folder_tag(folder))


class SourceFile(NamedTuple):
    """A file that is read, and not yet parsed."""

    repository: Repository
    file: File
    tags: list[ctags.Tag]

    @property
    def digest(self) -> str:
        """It changes whenever the file's entries would, other than by their weights."""
        about = repr((self.repository._replace(commit="", folder=""), self.file.path, self.tags))
        return hashlib.blake2b(about.encode() + self.file.content, digest_size=10).hexdigest()

    def parsed(self) -> Parsed:
        _, path, content, _ = self.file
        found = parse(path, content)
        if not found.language and self.tags:
            found = ctags.parsed_by(self.tags, content)
        return found._replace(language=found.language or language_name(path))


def folders_of(source: Source) -> list[Path]:
    """A tags file that is named alone stands for its folder."""
    found = _matches(source)
    folders = [path for path in found if path.is_dir()]
    tagged = (path.parent for path in found if ctags.is_tags_file(path))
    if not (folders := folders or list(dict.fromkeys(tagged))):
        raise ForetypeError(
            f"{source.paths[0]} is not a folder. `foretype index code` takes folders of source code, and Ctags files."
        )
    return folders


def source_files(
    source: Source, others: Container[Path], describe: Callable[[Path], Repository], tally: Tally
) -> Iterator[SourceFile]:
    """Folders in `others` are left out. `describe` is asked once for each repository's folder."""
    tags: dict[Path, list[ctags.Tag]] = {}
    for path in filter(ctags.is_tags_file, _matches(source)):
        tags |= ctags.read_tags(path)

    @cache
    def repository_in(folder: Path) -> Repository:
        for path in filter(ctags.is_tags_file, (folder / name for name in ctags.USUAL_NAMES)):
            tags.update(ctags.read_tags(path) | tags)
        return describe(folder)

    for root in folders_of(source):
        for file in files_in(root, others, tally):
            repository = repository_in(file.repository)
            yield SourceFile(repository, file, tags.get(file.repository / file.path, []) if tags else [])


def given_name(source: Source, folder: Path) -> str:
    """`--repo` names the source's own folder, and not the repositories below that."""
    if source.repo and len(folders := folders_of(source)) > 1:
        raise ForetypeError(f"--repo names one repository, and {len(folders)} folders are given.")
    return clean(source.repo) if source.repo and folder in folders_of(source) else ""


def folder_tag(folder: Path) -> str:
    return hashlib.sha256(bytes(folder)).hexdigest()[:20]


def possible_names(folder: Path) -> list[str]:
    """A repository goes by its folder's name, with its parent's in front if that is taken."""
    name = folder.name.removesuffix(".git") or folder.parent.name
    return [clean(name) or "root", clean(f"{folder.parent.name}/{name}")]


def language_name(path: str) -> str:
    """In lower case, or empty if the file is not code."""
    return language_of(path) or _lexed_as(PurePosixPath(path).suffix)


def note_languages_without_symbols(files: Counter[str], with_symbols: Container[str], tally: Tally) -> None:
    if bare := [
        f"{name} ({number:,})" for name, number in files.most_common() if name and name not in with_symbols
    ]:
        tally.notes.append(
            f"No symbols came from the files in {', '.join(bare)}. For those, name a Ctags file: see `ctags -R`."
        )


@cache
def _lexed_as(suffix: str) -> str:
    lexer = find_lexer_class_for_filename(f"a{suffix}") if suffix else None
    is_code = lexer and lexer.aliases and lexer.__module__.rpartition(".")[2] not in _NOT_CODE
    return str(lexer.aliases[0]) if lexer and is_code else ""


def _matches(source: Source) -> list[Path]:
    return list(dict.fromkeys(match.resolve() for path in source.paths for match in inputs.matches(path)))
