"""What a section class declares: its fields, their types and their descriptions."""
