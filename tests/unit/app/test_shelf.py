"""Two workers with one folder."""

import shutil

from app.live.shelf import SharedShelf
from suggest.changes import Changes
from suggest.overlays import Overlays


def worker(version, folder):
    one = version.as_built()
    one.overlays = Overlays(one.reader, changes=Changes(one.reader, SharedShelf(folder)))
    return one


def files_in(folder):
    return sorted(folder.glob("changes.*.segment.*"))


def test_workers_share_the_files_and_each_sees_only_its_own_moment(version_of, tmp_path):
    version = version_of(["lamp"])
    ahead, behind = worker(version, tmp_path), worker(version, tmp_path)
    rows = [{"text": f"lamp {n:02}"} for n in range(40)]
    for row in rows:
        ahead.put(row)
    written = files_in(tmp_path)
    assert 1 <= len(written) <= 5
    assert behind.put(*rows[:3]).texts("lamp ", 50) == ["lamp 00", "lamp 01", "lamp 02", "lamp"]
    assert behind.put(*rows[3:]).texts("lamp", 50) == ahead.texts("lamp", 50)
    assert files_in(tmp_path) == written


def test_a_damaged_file_is_written_again(version_of, tmp_path):
    version = version_of(["lamp"])
    worker(version, tmp_path).put({"text": "lamp oil"})
    [path] = files_in(tmp_path)
    path.write_bytes(path.read_bytes().replace(b"lamp oil", b"lamp gas"))
    assert worker(version, tmp_path).put({"text": "lamp oil"}).texts("lamp") == ["lamp", "lamp oil"]


def test_a_folder_that_was_removed_does_not_come_back(version_of, tmp_path):
    (folder := tmp_path / "version").mkdir()
    one = worker(version_of(["lamp"]), folder).put({"text": "lamp oil"})
    shutil.rmtree(folder)
    assert one.put({"text": "lamp shade"}).texts("lamp") == ["lamp", "lamp oil", "lamp shade"]
    assert not folder.exists()
