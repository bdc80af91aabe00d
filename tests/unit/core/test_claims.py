import subprocess
import sys

from core.claims import Claim, sweep
from tests.support import ROOT


def test_a_sweep_removes_only_the_folders_of_ended_processes(tmp_path):
    script = (
        "import sys, pathlib, core.claims as c; held = c.Claim(pathlib.Path(sys.argv[1])); input(chr(10))"
    )
    mine = Claim(tmp_path / "mine")
    command = [sys.executable, "-c", script, tmp_path / "theirs"]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        sweep(tmp_path)
        assert (tmp_path / "theirs").exists()
        other.kill()
    sweep(tmp_path)
    assert list(tmp_path.iterdir()) == [mine.folder]
