"""Whether a run will start, fit and learn: its facts, its model's shape, the start-up checks and the memory floor."""
