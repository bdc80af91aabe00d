"""Spelling: the vocabulary, edit costs and the rewrites of a typed text. No I/O."""
