"""`gunicorn foretype.wsgi:app` serves the same as `foretype serve`."""

from foretype._modules import put_first_on_path

put_first_on_path()

from app.factory import create_app  # noqa: E402

app = create_app()
