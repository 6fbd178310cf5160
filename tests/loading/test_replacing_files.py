"""What becomes of a file that a config is saved over."""

import os
import stat
from pathlib import Path

import pytest

import prime_configs as pc


@pytest.fixture
def config(write):
    write("run.toml", "# before\n")
    return pc.TrainerConfig(max_steps=3)


def test_a_read_only_file_is_refused(config):
    os.chmod("run.toml", 0o444)
    with pytest.raises(PermissionError, match="no write permission"):
        pc.dump(config, "run.toml")
    assert (Path("run.toml").read_text(), os.listdir()) == ("# before\n", ["run.toml"])


def test_a_pipe_is_refused_also_behind_a_link(config):
    os.mkfifo("pipe.toml")
    os.symlink("pipe.toml", "link.toml")
    for name in ("pipe.toml", "link.toml"):
        with pytest.raises(OSError, match="not a regular file"):
            pc.dump(config, name)
        assert stat.S_ISFIFO(os.stat(name).st_mode)


def test_the_owner_and_group_are_kept(config):
    try:
        os.chown("run.toml", 1234, 5678)
    except OSError:
        pytest.skip("only root can give a file away")
    pc.dump(config, "run.toml")
    assert (os.stat("run.toml").st_uid, os.stat("run.toml").st_gid) == (1234, 5678)


def test_a_file_is_saved_where_its_owner_cannot_be_kept(config, monkeypatch):
    def refuse(*arguments):
        raise PermissionError

    monkeypatch.setattr(os, "chown", refuse)
    pc.dump(config, "run.toml")
    assert pc.load(pc.TrainerConfig, "run.toml") == config


def test_a_split_hard_link_gives_a_warning(config):
    os.link("run.toml", "twin.toml")
    with pytest.warns(pc.ConfigWarning, match="other names keep the old content"):
        pc.dump(config, "run.toml")
    assert (Path("run.toml").read_text(), Path("twin.toml").read_text()) == (pc.dumps(config), "# before\n")
