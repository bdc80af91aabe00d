"""From conversations to phrases, channels and people."""
