"""The read path: from a keystroke to a reply."""
