"""What Foretype keeps in the engine: versions, rules, events and locks."""
