"""From folders of source code to symbols, files and repositories."""
