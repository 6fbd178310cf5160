"""What is particular to SkyRL."""
