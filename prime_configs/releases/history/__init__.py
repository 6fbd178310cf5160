"""How prime-rl's keys have changed, and what the tables of those changes are written in."""
