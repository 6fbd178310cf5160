"""The `prime-configs` command line, a module per command."""
