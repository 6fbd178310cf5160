from checkouts.conftest import clone  # noqa: F401
from commands.conftest import run  # noqa: F401
