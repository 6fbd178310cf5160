from commands.conftest import run  # noqa: F401
