"""The main job: from paths, launch lines and settings to results. Nothing here prints, or knows argparse."""
