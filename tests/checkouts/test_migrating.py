"""`migrate --to` a checkout: its fields choose the steps, and its code judges the result."""

from pathlib import Path

import pytest
import tomli

from prime_configs import diff, loads, migrate, schema_for

pytestmark = pytest.mark.slow  # Each starts a worker, or several.

OLD = """\
[trainer]
[orchestrator]
max_inflight_rollouts = 64
[[orchestrator.train.env]]
taskset.id = "counting"
"""
SOURCE = '[[orchestrator.train.source]]\nenv.taskset.id = "counting"\n'
EPISODES = "    max_inflight_episodes: int | None = None\n    oversampling_factor: float | None = None\n"
CONCURRENCY = "class Concurrency(BaseConfig):\n    min_inflight: int = 1\n    max_inflight: int = 1024\n\n\n"


def add_field(clone, lines):
    clone.edit("    batch_size: int | None = 128\n", f"    batch_size: int | None = 128\n{lines}")


@pytest.fixture
def later(fork):
    """A checkout with `[concurrency]`."""
    fork.edit("class TrainConfig", CONCURRENCY + "class TrainConfig")
    add_field(fork, "    concurrency: Concurrency = Concurrency()\n")
    return "./fork"


def test_the_steps_stop_at_the_keys_that_the_target_has(clone, later):
    add_field(clone, EPISODES)
    results = [migrate(OLD, to) for to in ("./prime-rl", later)]
    earlier, newer = (tomli.loads(result.text)["orchestrator"] for result in results)
    assert [result.manual for result in results] == [(), ()]
    assert (earlier["max_inflight_episodes"], earlier["train"]) == (64, tomli.loads(SOURCE)["orchestrator"]["train"])
    assert newer == {"concurrency": {"min_inflight": 64, "max_inflight": 64}, "train": earlier["train"]}


def test_diff_lines_up_the_same_keys_in_either_direction(clone, later):
    add_field(clone, EPISODES)
    text = migrate(OLD, "./prime-rl").text.replace("= 64", "= 64\noversampling_factor = 0.5")
    old, new = loads(schema_for("rl", "./prime-rl"), text), loads(schema_for("rl", later), migrate(text, later).text)
    for changes in (diff(old, new), diff(new, old)):
        assert [part.path for change in changes for part in (change, *change.effects) if "orch" in part.path] == []


def test_the_target_judges_the_result(later, run, write):
    write("old.toml", OLD.replace("[orchestrator]\n", "[orchestrator]\nbatch_size = 9\n"))
    outcome = run(f"migrate old.toml --to {later} --write")
    assert outcome.status == 1
    assert "old.toml:3:" in outcome.out
    assert "a multiple of a group" in outcome.out


def test_validate_says_where_an_old_key_went(later, run, write):
    write("old.toml", f"[trainer]\n[orchestrator]\nmax_inflight_episodes = 64\n{SOURCE}")
    printed = run(f"validate old.toml --release {later}").out
    assert "error[old-key]: orchestrator.max_inflight_episodes was replaced in 0.9.0" in printed
    assert f"prime-configs migrate old.toml --to {later}" in printed


def test_a_key_that_no_step_knows_gets_its_likely_successor_and_its_commit(clone):
    clone.commit()
    clone.edit("    allowed_hosts: list[str] = []", "    permitted_hosts: list[str] = []")
    clone.edit("self.allowed_hosts", "self.permitted_hosts")
    commit = clone.commit()
    text = f"[trainer]\n[orchestrator]\nallowed_hosts = []\nbatch_sise = 8\n{SOURCE}"
    result = migrate(text, "./prime-rl")
    gone, typo = result.manual
    assert result.text == text
    assert gone.hint == (
        f"it may now be orchestrator.permitted_hosts; commit {commit[:7]} removed it from OrchestratorConfig: A change"
    )
    assert typo.hint == "did you mean batch_size?"


def test_a_default_that_no_table_lists_is_found_in_the_fields_and_can_be_kept(clone, fork):
    fork.edit("batch_size: int | None = 128", "batch_size: int = 256")
    fork.edit("momentum: float = 0.9", "momentum: float = 0.5")  # Of an optimizer that is not in use.
    text = f"[trainer]\n[orchestrator]\n{SOURCE}"
    (default,) = migrate(text, "./fork", written_for="./prime-rl").defaults
    assert default.message == "orchestrator.batch_size: 128 -> 256 (after ./prime-rl)"
    kept = migrate(text, "./fork", written_for="./prime-rl", keep_defaults=True)
    assert (tomli.loads(kept.text)["orchestrator"]["batch_size"], kept.defaults) == (128, ())


def test_a_plugins_changed_default_is_found_and_can_be_kept(clone, fork):
    fork.edit("highest: int = 10", "highest: int = 20", "deps/verifiers/environments/counting/counting.py")
    text = f"[trainer]\n[orchestrator]\n{SOURCE}"
    (default,) = migrate(text, "./fork", written_for="./prime-rl").defaults
    assert default.message == "orchestrator.train.source.0.env.taskset.highest: 10 -> 20 (after ./prime-rl)"
    assert "highest = 10" in migrate(text, "./fork", written_for="./prime-rl", keep_defaults=True).text


def test_without_git_a_new_key_with_the_same_default_is_offered(clone):
    add_field(clone, "    lag: int = 8\n    other: int = 9\n")
    (gone,) = migrate(f"[trainer]\n[orchestrator]\nmax_off_policy_steps = 4\n{SOURCE}", "./prime-rl").manual
    assert gone.hint == "it may now be orchestrator.lag"


def test_a_number_in_quotes_counts_as_that_number(later):
    text = f'[trainer]\n[orchestrator]\nbatch_size = "512"\noversampling_factor = "2.0"\n{SOURCE}'
    assert tomli.loads(migrate(text, later).text)["orchestrator"]["concurrency"]["max_inflight"] == 1024


@pytest.mark.parametrize(("other", "status"), [("orchestrator.batch_size = 1024", 1), ("max_steps = 5", 0)])
def test_an_overlay_on_a_launch_line_has_to_suit_its_declared_base_too(later, run, write, other, status):
    write("base.toml", f"[trainer]\n[orchestrator]\nbatch_size = 256\n{SOURCE}")
    write("other.toml", other)
    overlay = write("over.toml", "# prime-configs: base base.toml\norchestrator.oversampling_factor = 4\n")
    outcome = run(f"migrate @ base.toml @ other.toml @ over.toml --to {later} --write")
    assert (outcome.status, "needs other values on base.toml" in outcome.out) == (status, bool(status))
    assert ("max_inflight = 1024" in Path(overlay).read_text()) == (not status)


def test_an_overlay_is_not_given_a_random_name(fork):
    run_section = "class Run(BaseConfig):\n    dir: str | None = None\n"
    run_section += "    def model_post_init(self, _): self.dir = self.dir or __import__('uuid').uuid4().hex\n"
    fork.edit("class RLConfig", f"{run_section}class Resume(BaseConfig):\n    step: int | None = None\nclass RLConfig")
    fields = "    run: Run = __import__('pydantic').Field(default_factory=Run)\n"
    fork.edit("    trainer: TrainerConfig", f"{fields}    resume: Resume | None = None\n    trainer: TrainerConfig")
    fork.edit("    clean_output_dir: bool = False\n    ckpt: CheckpointConfig | None = None\n", "")
    base = f"ckpt.resume_step = 10\n[trainer]\n[orchestrator]\n{SOURCE}"
    result = migrate('ckpt.resume_step = "None"\n', "./fork", bases=[base], allow_keys=["ckpt"])
    assert (result.manual, tomli.loads(result.text)["run"]) == ((), {"dir": "None"})


def test_the_checkout_that_a_file_comes_from_gets_the_import_path(clone, fork, run, write):
    write("lib/sizes.py", "LOW, HIGH = 1, 2\n")
    fork.edit("class TrainConfig", "import importlib\nimportlib.import_module('sizes')\n\n\nclass TrainConfig")
    assert "--from: " in run("migrate rl.toml --to ./prime-rl --from ./fork").err
    status, _, err = run("migrate rl.toml --to ./prime-rl --from ./fork --import-path lib")
    assert (status, "--from: " in err) == (0, False)
