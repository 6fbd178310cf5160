"""What each release's table of old keys is written in. Nothing here is imported until a config fails or is migrated."""
