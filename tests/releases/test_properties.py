"""What holds for any input of any kind, tried on inputs that are generated from the schemas."""

import copy
import functools
import pickle

import pytest
from pydantic import ValidationError
from releases.generating import Generator

from prime_configs import ConfigError, check, dumps, load, loads, schema_for
from prime_configs.core.paths import leaves
from prime_configs.core.schema.fields import walk_keys
from prime_configs.releases import KINDS, RELEASES

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::prime_configs.ConfigWarning"),
    pytest.mark.parametrize("release", RELEASES),
    pytest.mark.parametrize("kind", KINDS),
]

ACCEPTED, MOST_TRIED, HOSTILE = 40, 1500, 60  # Inputs for each kind and release.


@functools.cache
def accepted(kind, release):
    """Generated inputs that load, each with its config."""
    cls, found = schema_for(kind, release), []
    for seed in range(MOST_TRIED):
        table = Generator(seed).section(cls)
        if (config := check(cls, table).config) is not None:
            found.append((table, config))
        if len(found) == ACCEPTED:
            return found
    raise AssertionError(f"only {len(found)} generated inputs were accepted")


def test_the_accepted_inputs_are_varied(kind, release):
    written = [leaf for table, _ in accepted(kind, release) for leaf in leaves(table)]
    top_level_keys = {path[0] for path, _, _ in walk_keys(schema_for(kind, release))}
    assert len(top_level_keys & {path[0] for path, _ in written if path}) > len(top_level_keys) / 2
    assert any(value == "None" for _, value in written)


def test_a_saved_config_loads_back_equal(kind, release):
    for _, config in accepted(kind, release):
        saved = dumps(config)
        again = loads(type(config), saved)
        assert again == config, saved
        assert again.model_dump(mode="json") == config.model_dump(mode="json")


def test_copies_are_equal_and_save_alike(kind, release):
    for _, config in accepted(kind, release)[::4]:
        for twin in (pickle.loads(pickle.dumps(config)), copy.copy(config), config.model_copy(deep=True)):
            assert (twin, dumps(twin)) == (config, dumps(config))


def test_every_way_in_gives_the_same_config_and_leaves_the_input_alone(kind, release):
    cls = schema_for(kind, release)
    for seed_table, config in accepted(kind, release)[::2]:
        table = copy.deepcopy(seed_table)
        assert cls.model_validate(table) == cls(**table) == config
        assert repr(table) == repr(seed_table)


def test_bad_input_gives_only_the_promised_errors(kind, release):
    cls, rejected = schema_for(kind, release), 0
    for seed in range(HOSTILE):
        table = Generator(seed, hostility=0.15).section(cls)
        before = pickle.dumps(table)
        try:
            load(cls, table)
        except ConfigError as error:
            rejected += 1
            assert "error[" in str(error)
            with pytest.raises(ValidationError):
                cls.model_validate(table)
        assert pickle.dumps(table) == before
    assert rejected > HOSTILE / 5
