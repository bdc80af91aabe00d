"""What both paths share: folding, keys, ranking, the table format and settings. No network."""
