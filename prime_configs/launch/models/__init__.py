"""What a model's `config.json` says about it, and where that file is found."""
