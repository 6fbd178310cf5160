"""The programs of a prime-rl from after August 2026."""

import pytest
from checkouts.conftest import RL
from checkouts.later import later  # noqa: F401

import prime_configs as pc

PRETRAIN = 'data.source = [{ name = "web", path = "shards" }]\n'
POOL = 'env.taskset.id = "counting"\n'


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "text"),
    [("rl", RL), ("sft", ""), ("pretrain", PRETRAIN), ("eval", f"[[source]]\n{POOL}"), ("env-worker-pool", POOL)],
)
def test_each_program_is_a_kind(later, write, kind, text):  # noqa: F811
    schema = pc.schema_for(kind, later)
    assert pc.check(schema, write("good.toml", text)).diagnostics == ()
    (error,) = pc.check(schema, write("bad.toml", f"nonsense = 1\n{text}")).diagnostics
    assert error.code == "unknown-key"
