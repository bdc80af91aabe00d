"""For `gunicorn wsgi:app` in this folder."""

from foretype.wsgi import app

__all__ = ["app"]
