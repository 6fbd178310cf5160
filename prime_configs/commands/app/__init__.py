"""`cli()`, which gives other people's programs a command line."""
