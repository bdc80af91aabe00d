"""Settings and mappings of the indices that Foretype makes."""
