"""What runs in the process that imports their code, away from the caller."""
