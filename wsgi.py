"""`gunicorn wsgi:app` serves the same as `foretype serve`."""

import sys
from pathlib import Path

# gunicorn puts the current folder first on the path, and it may hold somebody else's `app` package.
sys.path.insert(0, str(Path(__file__).parent))

from app.factory import create_app

app = create_app()
