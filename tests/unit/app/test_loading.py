import os

from app.live.loading import remove_old_copies
from core.settings import load_settings


def test_only_copies_that_are_old_and_not_live_are_removed(tmp_path):
    settings = load_settings(home=tmp_path, index_prefix="foretype")
    for name in ("foretype.a.live", "foretype.a.old", "other.a.old"):
        os.utime(settings.folder("versions", name), (0, 0))
    settings.folder("versions", "foretype.a.recent")
    remove_old_copies(settings, {"foretype.a.live"})
    kept = {folder.name for folder in settings.folder("versions").iterdir()}
    assert kept == {"foretype.a.live", "foretype.a.recent", "other.a.old"}
