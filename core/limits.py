"""The limits of one request."""

DEFAULT_SIZE = 10
MAX_SIZE = 50
MAX_QUERY_CHARS = 200
MAX_FILTERS = 100
