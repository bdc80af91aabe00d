"""Every `$` line in the docs runs. If output follows it, it prints just that. `…` stands for anything."""

import os
import re
import shutil
import subprocess
import uuid

import pytest

from core.settings import CollectionSettings, Settings
from tests.support import BIN, ROOT, eventually, serving

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def steps(page):
    blocks = re.findall(r"(?s)```console\n(.*?)```", page.read_text())
    return [step.partition("\n")[::2] for block in blocks for step in re.split(r"(?m)^\$ ", block)[1:]]


@pytest.mark.parametrize("page", [page for page in PAGES if steps(page)], ids=lambda page: page.name)
def test_the_commands_run(page, engine, tmp_path, monkeypatch):
    for folder in ("examples", "core"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path if page.name == "README.md" else tmp_path / "examples")
    monkeypatch.setenv("FORETYPE_INDEX_PREFIX", f"{engine.prefix}-{uuid.uuid4().hex[:6]}")
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
    with serving("serve", "--workers", 1) as service:
        for command, expected in steps(page):
            if command != "foretype serve &":  # It is running, on a free port.
                check(command.replace("http://127.0.0.1:8000", service.url), expected, monkeypatch)


def check(command, expected, monkeypatch):
    variable, script = re.fullmatch(r"(?:(\w+)=)?(.*)", command).groups()
    script = f"echo {script}" if variable else script.replace("curl", "curl --fail --silent --noproxy '*'")
    pattern = re.compile(".*".join(map(re.escape, expected.strip().split("…"))), re.S)

    def holds():
        done = subprocess.run(["bash", "-c", script], capture_output=True, text=True)
        print(script, done.stdout, done.stderr)
        if variable:
            monkeypatch.setenv(variable, done.stdout.strip())
        return done.returncode == 0 and (not expected.strip() or pattern.fullmatch(done.stdout.strip()))

    eventually(holds, 20 if "curl" in command else 0)  # The service follows a change within seconds.


def test_the_example_settings_are_valid(tmp_path, monkeypatch):
    [example] = re.findall(r"(?s)```toml\n(.*?)```", (ROOT / "docs/settings.md").read_text())
    (tmp_path / "foretype.toml").write_text(example)
    monkeypatch.chdir(tmp_path)
    assert Settings().collection("shop").half_life == 14


def test_every_setting_is_documented_and_every_link_leads_somewhere():
    named = set(re.findall(r"`(\w+)`", (ROOT / "docs/settings.md").read_text()))
    assert {*Settings.model_fields, *CollectionSettings.model_fields} - named == {"collections"}
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([\w./]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            if anchor:
                assert re.search(rf"(?mi)^#+ {anchor.replace('-', ' ')}$", target.read_text()), (page, anchor)
