"""Following the aliases: which version of each collection a node serves, and its copy on disk."""
