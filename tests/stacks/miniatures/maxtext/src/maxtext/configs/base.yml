steps: 100
enable_checkpointing: true
