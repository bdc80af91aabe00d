"""Read by `gunicorn wsgi:app` in this folder."""

from foretype.gunicorn_conf import *  # noqa: F403
