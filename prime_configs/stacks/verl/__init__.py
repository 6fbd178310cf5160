"""What is particular to verl."""
