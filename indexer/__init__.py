"""The write path: from sources to a checked version behind the alias."""
