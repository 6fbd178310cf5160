- id: prime-configs
  name: validate prime-rl configs
  description: Checks each changed config and launch script, and the overlays and scripts that use one.
  entry: prime-configs validate --changed
  language: python
  files: \.(toml|sh|bash|sbatch|slurm)$
  # Hidden files and folders, and other tools' well-known settings.
  exclude: (?i)(^|/)(\.|(pyproject|cargo|ruff|uv|pixi|poetry|mise|hatch|ty|tombi|taplo|rust-toolchain|pylock(\.[^/]+)?)\.toml$)
  # pre-commit passes no deleted file and no submodule, so the command asks git for those, and for pyproject.toml.
  always_run: true
  # One process checks many files faster than many processes can start.
  require_serial: true
