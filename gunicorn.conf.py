"""Read by `gunicorn wsgi:app` in this folder. Elsewhere, pass the same as flags."""

limit_request_field_size = 300_000  # a token with 500 scopes of the longest kind, as in core/tokens.py
limit_request_line = 8_190
worker_class = "gthread"
threads = 4
