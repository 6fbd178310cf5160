import datetime
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prime_configs import BaseConfig, ConfigError, TrainerConfig, dump, dumps, load
from prime_configs.loading.layers import Document

yaml = pytest.importorskip("yaml")


class Run(BaseConfig):
    name: str = "run"
    limit: int | None = 5
    day: datetime.date | None = None
    extra: dict[str, Any] = {}


@pytest.mark.parametrize("name", ["run.yaml", "run.yml"])
def test_the_ending_of_the_file_chooses_yaml(tmp_path, name):
    run = load(Run, {"limit": None, "day": "2025-01-31", "extra": {"a": None, "b": [None]}})
    dump(run, tmp_path / name)
    assert (tmp_path / name).read_text() == "limit: null\nday: '2025-01-31'\nextra:\n  a: null\n  b:\n  - null\n"
    assert load(Run, tmp_path / name) == run


def test_references_are_kept_unless_resolved():
    run = load(Run, {"name": "top${limit}", "extra": {"text": r"\${x}"}})
    assert dumps(run, format="yaml") == "name: top${limit}\nextra:\n  text: \\${x}\n"
    assert dumps(run, resolved=True, format="yaml") == "name: top5\nlimit: 5\nextra:\n  text: \\${x}\n"


@pytest.mark.filterwarnings("ignore::prime_configs.ConfigWarning")
@pytest.mark.parametrize("resolved", [False, True])
def test_a_prime_rl_config_loads_back_equal(tmp_path, resolved):
    config = load(TrainerConfig, {"optim": {"max_norm": "None"}})
    dump(config, tmp_path / "trainer.yaml", resolved)
    assert load(TrainerConfig, tmp_path / "trainer.yaml") == config


LOOKALIKES = st.sampled_from(["1e-5", "on", "null", "~", "010", "1:30", "2025-01-31", "<<", "=", "", " a", "a\x85b"])
TEXT = LOOKALIKES | st.text(st.characters(exclude_categories=["Cs"], exclude_characters="$?"), max_size=6)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(VALUES)
def test_any_value_reads_back_the_same_here_and_in_pyyaml(value):
    text = dumps(load(Run, {"extra": {"value": value}}), format="yaml")
    assert repr(Document(text, "yaml", None).data) == repr(yaml.safe_load(text)) == repr({"extra": {"value": value}})


def test_a_date_without_a_type_is_refused_as_it_would_become_text():
    with pytest.raises(ConfigError, match=r"extra\.day cannot be saved"):
        dumps(load(Run, {"extra": {"day": datetime.date(2025, 1, 31)}}), format="yaml")


def test_a_null_that_toml_cannot_hold_points_to_yaml():
    with pytest.raises(ConfigError, match="save it as YAML"):
        dumps(load(Run, {"extra": {"a": None}}))


def test_an_unknown_format_is_refused():
    with pytest.raises(ValueError, match="not 'json'"):
        dumps(Run(), format="json")
