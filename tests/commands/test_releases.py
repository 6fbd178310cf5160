"""Which release a config is checked against, and `prime-configs releases`."""

import subprocess
import sys

import pytest


def choice(run, line):
    (result,) = run(f"validate --json {line}").json["results"]
    return result["release"], result["release_reason"]


def test_the_first_pin_that_is_set_wins(run, write, monkeypatch, tmp_path):
    def install(version):
        write("site/prime_rl-1.dist-info/METADATA", f"Metadata-Version: 2.1\nName: prime-rl\nVersion: {version}\n")

    install("0.7.0")
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert choice(run, "new.toml") == ("0.8", "the newest that accepts it")
    install("0.5.1.dev247+g6d17559")
    assert choice(run, "new.toml") == ("0.5.1", "prime-rl 0.5.1.dev247+g6d17559 is installed")
    write("pyproject.toml", "[tool.prime-configs]\nrelease = '0.8'\n")
    assert choice(run, "new.toml") == ("0.8", "set by pyproject.toml")
    monkeypatch.setenv("PRIME_CONFIGS_RELEASE", "0.5.1")
    assert choice(run, "new.toml") == ("0.5.1", "set by PRIME_CONFIGS_RELEASE")
    assert choice(run, "new.toml --release v0.8.0") == ("0.8", "set by --release")


def test_an_unsupported_pin_is_bad_usage(run, monkeypatch):
    monkeypatch.setenv("PRIME_CONFIGS_RELEASE", "0.6")
    status, _, err = run("validate new.toml")
    assert (status, "PRIME_CONFIGS_RELEASE" in err, "0.5.1" in err) == (2, True, True)


def test_a_config_that_only_an_older_release_accepts_gets_a_note(run):
    status, out, _ = run("validate old.toml")
    assert status == 0
    assert "note[older-release]: release 0.8 refuses this config" in out


def test_a_bad_config_is_judged_by_the_release_that_it_fits_best(run):
    typos = "--orchestrator.train.env.0.idd a --orchestrator.train.env.0.nme a --orchestrator.train.env.0.arg a"
    assert choice(run, f"old.toml {typos}") == ("0.5.1", "the one that it fits best")
    assert choice(run, "new.toml --max-steps x")[0] == "0.8"


@pytest.mark.parametrize(("file", "release", "other"), [("old.toml", "0.5.1", "v0_8"), ("new.toml", "0.8", "v0_5_1")])
def test_a_pinned_success_imports_nothing_of_the_other_release(run, write, file, release, other):
    write("a.toml", "max_steps = 1")  # Its kind has to be looked for among all six.
    script = "import sys; from prime_configs.commands.main import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "validate", file, "a.toml", "--release", release]
    out = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "2 ok" in out
    assert [word for word in (other, "old_keys", "pydantic_settings", "yaml", "difflib") if word in out] == []


def test_releases_lists_each_with_its_tag(run):
    assert run("releases").out == "0.5.1  prime-rl v0.5.1.dev247\n0.8    prime-rl v0.8.0\n"
    assert run("releases --json").json["releases"][1] == {"release": "0.8", "tag": "v0.8.0"}


def test_releases_shows_every_key_in_the_way(run):
    status, out, _ = run("releases old.toml --orchestrator.pool-size 2")
    assert status == 0
    assert "0.5.1 (v0.5.1.dev247), as rl: accepts it" in out
    refusal = run("releases old.toml --orchestrator.pool-size 2 --json").json["releases"][1]
    assert [item["path"] for item in refusal["diagnostics"]] == ["orchestrator.train.env", "orchestrator.pool_size"]
    assert run("releases old.toml --max-steps x").status == 1
    assert run("releases absent.toml").status == 1


def test_releases_can_be_asked_about_one_release(run):
    outcome = run("releases old.toml --release 0.8 --json")
    assert (outcome.status, [result["release"] for result in outcome.json["releases"]]) == (1, ["0.8"])
    assert run("releases --release 0.8").out == "0.8    prime-rl v0.8.0\n"
