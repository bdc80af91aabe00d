"""Compiles the modules that import `cython`, beside their sources. Installing runs it, and so does `make`."""

import os
import sys
import sysconfig
from contextlib import chdir
from pathlib import Path
from typing import Any

from Cython.Build import cythonize
from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from setuptools import Distribution, Extension

ROOT = Path(__file__).parent
SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")
# Cython's own support code goes into this one module, which makes each of the others far quicker to compile.
SHARED = "core._cython"
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": True,
    "wraparound": False,
    "infer_types": True,
    "initializedcheck": False,
}


def compile_modules() -> list[str]:
    """Only those that have changed are compiled again. Return the paths of all."""
    with chdir(ROOT):
        sources = [
            path
            for folder in ("core", "suggest", "typo")
            for path in Path(folder).rglob("*.py")
            if "\nimport cython\n" in path.read_text("utf-8")
        ]
        files = {".".join(path.with_suffix("").parts): str(path) for path in sources}
        files[SHARED] = "build/cython/_cython.c"
        Path("build/cython").mkdir(parents=True, exist_ok=True)
        extensions = cythonize(
            [Extension(name, [file], extra_compile_args=["-O2", "-g0"]) for name, file in files.items()],
            build_dir="build/cython",
            compiler_directives=DIRECTIVES,
            shared_utility_qualified_name=SHARED,
            quiet=True,
        )
        arguments = ["--quiet", "build_ext", "--inplace", f"--parallel={os.cpu_count()}"]
        distribution = Distribution({"ext_modules": extensions, "packages": [], "script_args": arguments})
        distribution.parse_command_line()
        distribution.run_commands()
    return [name.replace(".", "/") + SUFFIX for name in files]


class CompileHook(BuildHookInterface[Any]):
    """Puts the compiled modules into the wheel."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        build_data["artifacts"] += compile_modules()
        build_data.update(pure_python=False, infer_tag=True)


if __name__ == "__main__":
    print(f"{len(compile_modules())} compiled modules are up to date.", file=sys.stderr)
