"""What keeps private and offensive text out of suggestions."""
