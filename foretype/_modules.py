"""Where the service's own modules are.

Their names, such as `app` and `core`, are common in users' projects. So the wheel keeps them in a private
folder, which only Foretype's own processes put on their path.
"""

import sys
from pathlib import Path

_PACKAGE = Path(__file__).parent


def put_first_on_path() -> None:
    installed = _PACKAGE / "_private"
    sys.path.insert(0, str(installed if installed.is_dir() else _PACKAGE.parent))
