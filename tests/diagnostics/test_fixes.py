"""A hint fits the place where the key was written: a file, a flag or a mapping."""

import pytest

from prime_configs import Fix, check, schema_for

ORCHESTRATOR = schema_for("orchestrator", "0.8")


def the_error(*layers, args=()):
    (error,) = [item for item in check(ORCHESTRATOR, *layers, args=args).diagnostics if item.severity == "error"]
    return error


def test_a_toml_file_gets_the_command_that_migrates_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my run.toml").write_text("[client]\nbase_url = ['http://example/v1']\n")
    error = the_error("my run.toml")
    assert error.hint == "run prime-configs migrate 'my run.toml' --to 0.8"
    assert error.fix == Fix(("model", "client"), same_value=True, migrate_to="0.8")


def test_what_migrate_cannot_rewrite_gets_the_new_key(tmp_path):
    (tmp_path / "run.json").write_text('{"client": {}}')
    assert the_error(tmp_path / "run.json").hint == the_error({"client": {}}).hint == "write model.client in its place"


@pytest.mark.parametrize(
    ("args", "hint"),
    [
        (["--client.base-url", "http://example/v1"], "write --model.client.base-url in its place"),
        (["client.base_url=http://example/v1"], "write model.client.base_url in its place"),
        (["--no-client.skip-model-check"], "write --no-model.client.skip-model-check in its place"),
        (["--renderer-pool-size", "2"], None),
    ],
    ids=["below a moved section", "assignment", "negated", "removed"],
)
def test_an_old_flag_gets_the_new_flag(args, hint):
    assert the_error(args=args).hint == hint


def test_pydantics_error_names_no_file():
    with pytest.raises(ValueError, match=r"write model\.client in its place"):
        ORCHESTRATOR.model_validate({"client": {}})
