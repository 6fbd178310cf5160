- id: prime-configs
  name: validate prime-rl configs
  description: Checks each changed TOML file as a prime-rl config.
  entry: prime-configs validate
  language: python
  files: \.toml$
  # Hidden files and folders, and other tools' well-known settings.
  exclude: (?i)(^|/)(\.|(pyproject|cargo|ruff|uv|pixi|poetry|mise|hatch|ty|tombi|taplo|rust-toolchain|pylock(\.[^/]+)?)\.toml$)
  # One process checks many files faster than many processes can start.
  require_serial: true
