"""The main job: from paths, launch lines and settings to results. Nothing here parses options or prints."""
