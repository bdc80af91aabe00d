"""The only code that knows gunicorn."""
