"""The Flask routes. Keystrokes are answered ahead of them, by `connection.py` or `fastpath.py`."""
