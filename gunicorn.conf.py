"""Read by `gunicorn wsgi:app` in this folder. Elsewhere, name this file with --config."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))  # as in wsgi.py

from app.server.worker import OPTIONS

globals().update(OPTIONS)
