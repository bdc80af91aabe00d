"""Readers that turn what users have into weighted rows."""
