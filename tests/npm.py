"""Real front-end libraries, fetched by the machine's own npm with its own settings."""

import shutil
import subprocess

import pytest
from filelock import FileLock

from core.settings import load_settings

PACKAGES = (
    "@algolia/autocomplete-js@1.19.2",
    "bootstrap@5.3.3",
    "esbuild@0.25.5",
    "react@19.1.0",
    "react-dom@19.1.0",
    "@radix-ui/react-dialog@1.1.14",
)


def modules():
    """The folder `node_modules` that holds them."""
    if not shutil.which("npm"):
        pytest.skip("this test needs npm on the PATH")
    (folder := load_settings().cache / "npm").mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (done := folder / "done").exists() or done.read_text() != str(PACKAGES):
            subprocess.run(
                ["npm", "install", "--silent", "--prefix", folder, "--no-package-lock", *PACKAGES], check=True
            )
            done.write_text(str(PACKAGES))
    return folder / "node_modules"


def bundled(source):
    """One script for a page, from JSX with imports."""
    command = [modules() / ".bin/esbuild", "--bundle", "--loader=jsx", "--jsx=automatic", "--minify"]
    return subprocess.run(
        command, input=source, cwd=modules().parent, capture_output=True, text=True, check=True
    ).stdout
