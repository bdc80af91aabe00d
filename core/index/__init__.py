"""The stored format of a version."""
