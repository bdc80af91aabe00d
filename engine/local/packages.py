"""The programs behind the local engine, fetched once from conda-forge into a user-wide cache."""

import asyncio
import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from core.errors import ForetypeError

if TYPE_CHECKING:
    from rattler import RepoDataRecord

OPENSEARCH_VERSION = "3.5.0"
OPENSEARCH_SHA256 = "e53a821b1dde61e93effdc9db32baa3e9d567d8523c31ef9ec74740aef85f740"
JAVA_VERSION = 21

_JVM_FOLDERS = {"/usr/lib/jvm": "*", "/Library/Java/JavaVirtualMachines": "*/Contents/Home"}


def opensearch_home(cache: Path) -> Path:
    return _installed(cache, f"opensearch-{OPENSEARCH_VERSION}", _opensearch_records) / "libexec/opensearch"


def java(cache: Path) -> Path:
    """The `java` of a whole JDK, since the node's plug-in has to be compiled."""
    for program in map(Path.resolve, _javas_on_this_machine()):
        if program.with_name("javac").is_file() and java_version(program) >= JAVA_VERSION:
            return program
    return _installed(cache, "openjdk", _openjdk_records) / "lib/jvm/bin/java"


def plugin(cache: Path, source: Path) -> Path:
    """The folder of an OpenSearch plug-in that has one class, which is compiled once."""
    folder = cache / f"plugin-{OPENSEARCH_VERSION}-{hashlib.sha256(source.read_bytes()).hexdigest()[:12]}"
    descriptor, classes = folder / "plugin-descriptor.properties", folder.with_name(f"{folder.name}.classes")
    libraries = opensearch_home(cache) / "lib/*"
    with FileLock(cache / "plugin.lock"):
        if not descriptor.exists():
            options = [
                "--release",
                str(JAVA_VERSION),
                "-proc:none",
                "-cp",
                str(libraries),
                "-d",
                str(classes),
            ]
            javac = java(cache).with_name("javac")
            compiled = subprocess.run([javac, *options, source], capture_output=True, text=True, check=False)
            if compiled.returncode:
                raise ForetypeError(
                    f"{javac} could not compile the local engine's plug-in:\n{compiled.stderr}"
                )
            folder.mkdir(exist_ok=True)
            Path(shutil.make_archive(str(classes), "zip", classes)).replace(folder / "plugin.jar")
            shutil.rmtree(classes)
            descriptor.write_text(
                f"name={source.stem}\nclassname={source.stem}\ndescription=Part of Foretype\nversion=1\n"
                f"java.version={JAVA_VERSION}\nopensearch.version={OPENSEARCH_VERSION}\n"
            )
    return folder


def java_version(program: Path) -> int:
    banner = subprocess.run([program, "-version"], capture_output=True, text=True, check=False).stderr
    found = re.search(r'version "(\d+)', banner)
    return int(found[1]) if found else 0


def _javas_on_this_machine() -> Iterator[Path]:
    if home := os.environ.get("JAVA_HOME"):
        yield Path(home, "bin/java")
    if on_path := shutil.which("java"):
        yield Path(on_path)
    for folder, pattern in _JVM_FOLDERS.items():
        yield from sorted(Path(folder).glob(f"{pattern}/bin/java"), reverse=True)


async def _opensearch_records(cache: Path) -> list["RepoDataRecord"]:
    from rattler import Gateway

    spec = f"opensearch=={OPENSEARCH_VERSION}"
    found = await Gateway(cache / "repodata").query(["conda-forge"], ["noarch"], [spec], recursive=False)
    # The installer checks the download against the record's hash, so pinning that pins the bytes.
    pinned = [
        record for group in found for record in group if record.sha256 == bytes.fromhex(OPENSEARCH_SHA256)
    ]
    if not pinned:
        raise ForetypeError(f"conda-forge lists no {spec} with the SHA-256 {OPENSEARCH_SHA256}.")
    return pinned[:1]


async def _openjdk_records(cache: Path) -> list["RepoDataRecord"]:
    from rattler import Gateway, VirtualPackage, solve

    return await solve(
        ["conda-forge"],
        [f"openjdk>={JAVA_VERSION},<26"],
        gateway=Gateway(cache / "repodata"),
        virtual_packages=VirtualPackage.detect(),
    )


def _installed(cache: Path, name: str, records: Callable[[Path], Awaitable[list["RepoDataRecord"]]]) -> Path:
    target = cache / name
    done = target / ".installed"
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / f"{name}.lock"):
        if not done.exists():
            print(f"Fetching {name} from conda-forge into {cache}", file=sys.stderr)
            shutil.rmtree(target, ignore_errors=True)
            asyncio.run(_install(cache, target, records))
            done.touch()
    return target


async def _install(
    cache: Path, target: Path, records: Callable[[Path], Awaitable[list["RepoDataRecord"]]]
) -> None:
    from rattler import install

    try:
        await install(await records(cache), target, cache_dir=cache / "packages", show_progress=True)
    except Exception as error:  # rattler's errors share no base class
        raise ForetypeError(
            f"Could not fetch {target.name} from conda-forge: {error}\nCheck the network, or set "
            f"FORETYPE_ENGINE_URL to an engine of your own. The local one needs a JDK {JAVA_VERSION} or later."
        ) from error
