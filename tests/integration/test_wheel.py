"""The wheel, installed beside a user's own project."""

import os
import subprocess
import sys
import sysconfig
import zipfile

from tests.support import BIN, ROOT, serving


def test_it_owns_only_its_own_name_and_runs_beside_a_project_with_the_same_folders(collection, tmp_path):
    subprocess.run([BIN / "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.partition("/")[0].partition("-")[0] for name in wheel.namelist()} == {"foretype"}
        wheel.extractall(installed := tmp_path / "site")
    for name in ("app", "cli", "core", "engine"):
        (tmp_path / "project" / name).mkdir(parents=True)
        (tmp_path / "project" / name / "__init__.py").write_text("raise SystemExit('somebody else')")

    # With -S, the checkout's own editable install is not on the path.
    path = os.pathsep.join([".", str(installed), sysconfig.get_path("purelib")])
    build = ["-S", "-m", "foretype", "index", "terms", collection.write(["lamp"]), "-c", collection.name]
    project, variables = tmp_path / "project", os.environ | {"PYTHONPATH": path}
    subprocess.run([sys.executable, *build], cwd=project, env=variables, check=True)
    gunicorn = "-S -m gunicorn foretype.wsgi:app --config python:foretype.gunicorn_conf --no-control-socket"
    with serving(*gunicorn.split(), program="python", cwd=project, PYTHONPATH=path) as node:
        node.everywhere(lambda: node.suggest(collection, "la").status == 200)
        assert node.suggest(collection, "la").texts == ["lamp"]
        assert node.get("/widget.js").status == node.get("/").status == 200
