"""The Flask routes. Keystrokes take the fast path instead."""
