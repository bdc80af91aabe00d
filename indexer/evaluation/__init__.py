"""Replaying a held-out log against versions."""
