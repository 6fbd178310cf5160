"""`${...}` and `???`. It is imported only for a config that has one of them."""
