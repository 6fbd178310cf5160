"""Resolving pauses the garbage collector, and has to leave it as it was."""

import gc

import pytest

import prime_configs as pc


def crash(section):
    assert not gc.isenabled()
    raise RuntimeError


class Crashing(pc.BaseConfig):
    __rules__ = [crash]


@pytest.mark.parametrize("was_enabled", [True, False])
def test_the_collector_is_left_as_it_was(was_enabled):
    (gc.enable if was_enabled else gc.disable)()
    try:
        with pytest.raises(RuntimeError):
            pc.load(Crashing)
        assert gc.isenabled() == was_enabled
    finally:
        gc.enable()
