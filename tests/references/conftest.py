from pathlib import Path

import pytest

from prime_configs import ConfigError, compose


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Writes each text to a file of its own in the working folder, and gives their names."""
    monkeypatch.chdir(tmp_path)

    def write(*texts, ending="yaml"):
        names = [f"{number}.{ending}" for number in range(1, len(texts) + 1)]
        for name, text in zip(names, texts, strict=True):
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return names

    return write


@pytest.fixture
def refusal():
    """Composes layers that are wrong, and gives the diagnostics."""

    def diagnostics(*layers, **options):
        with pytest.raises(ConfigError) as raised:
            compose(*layers, **options)
        return raised.value.diagnostics

    return diagnostics
