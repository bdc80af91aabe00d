"""The `foretype` command. Each subcommand is a thin call into the other packages."""
