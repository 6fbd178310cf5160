"""Ways to look inside a config, and to build objects from one."""
