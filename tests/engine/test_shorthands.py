"""Renamed, moved and removed keys."""

import pytest

from prime_configs import BaseConfig, Moved, Removed, check


class Engine(BaseConfig):
    size: int = 1
    port: int = 80


def outcome(shorthand, *layers):
    class Schema(BaseConfig):
        engine: Engine = Engine()
        __shorthands__ = [shorthand]

    report = check(Schema, *layers)
    return report.config and report.config.engine, {item.path: item.code for item in report.diagnostics}


OLD, NEW = {"size": 2}, {"engine": {"size": 3}}


def test_a_moved_key_warns_and_an_alias_does_not():
    assert outcome(Moved("size", "engine.size"), OLD) == (Engine(size=2), {"size": "deprecated"})
    assert outcome(Moved("size", "engine.size", deprecated=False), OLD) == (Engine(size=2), {})


def test_an_error_names_the_key_as_it_was_written():
    assert outcome(Moved("size", "engine.size", deprecated=False), {"size": "x"}) == (None, {"size": "bad-value"})


@pytest.mark.parametrize(
    ("both", "layers", "size", "told"),
    [
        ("error", [OLD | NEW], None, {"size": "duplicate-key"}),
        ("error", [OLD, NEW], None, {"size": "duplicate-key"}),
        ("old", [OLD | NEW], 2, {"engine.size": "dropped"}),
        ("new", [OLD | NEW], 3, {"size": "dropped"}),
        ("later", [OLD | NEW], 3, {"size": "dropped"}),
        ("later", [NEW | OLD], 2, {"engine.size": "dropped"}),
        ("layer", [OLD | NEW], None, {"size": "duplicate-key"}),
        ("layer", [OLD, NEW], 3, {}),
        ("layer", [NEW, OLD], 2, {}),
    ],
)
def test_both_spellings_are_settled_as_declared(both, layers, size, told):
    engine, found = outcome(Moved("size", "engine.size", deprecated=False, both=both), *layers)
    assert (engine and engine.size, found) == (size, told)


def test_tables_can_merge():
    table = {"motor": {"size": 2}, "engine": {"size": 3, "port": 8}}
    merging = Moved("motor", "engine", deprecated=False, both="merge")
    assert outcome(merging, table) == (Engine(size=2, port=8), {"engine.size": "dropped"})


def test_a_removed_key_is_ignored_with_a_warning():
    found = outcome(Removed("engine.eager", "it always is"), {"engine": {"eager": True}})
    assert found == (Engine(), {"engine.eager": "deprecated"})
