"""From search events to weights."""
