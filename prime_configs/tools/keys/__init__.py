"""A schema's keys as data, and a search through them."""
