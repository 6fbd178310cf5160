import pytest

from prime_configs import ConfigError, compose


@pytest.fixture
def tree(write):
    """Writes each text to the YAML file that is named for it."""

    def tree(files):
        for name, text in files.items():
            write(f"{name}.yaml", text)

    return tree


@pytest.fixture
def refusal():
    """Composes what is wrong in one way, and gives the diagnostic."""

    def diagnostic(*layers, **options):
        with pytest.raises(ConfigError) as raised:
            compose(*layers, **options)
        (error,) = (item for item in raised.value.diagnostics if item.severity == "error")
        return error

    return diagnostic
