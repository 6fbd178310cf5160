"""The start-up checks: functions of a `Run` that yield warnings. One that reads a missing fact is skipped."""
