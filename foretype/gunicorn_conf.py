"""Foretype's own worker, for `gunicorn --config python:foretype.gunicorn_conf`."""

from foretype._modules import put_first_on_path

put_first_on_path()

from app.server.worker import OPTIONS  # noqa: E402

globals().update(OPTIONS)
