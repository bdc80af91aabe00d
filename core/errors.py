class ForetypeError(Exception):
    """A failure that the user can mend. Its message says what happened and how."""
