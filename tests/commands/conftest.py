import json
import shlex
from typing import NamedTuple

import pytest

from prime_configs.commands.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def run(write, capsys):
    """Runs a command in a folder that has a config for each release, `old.toml` and `new.toml`."""
    write("old.toml", "[trainer]\n[[orchestrator.train.env]]\nid = 'a'\n[inference]\n")
    write("new.toml", "[trainer]\n[[orchestrator.train.source]]\nenv.taskset.id = 'a'\n[inference]\n")

    def run(line):
        try:
            status = main(shlex.split(line))
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return run
