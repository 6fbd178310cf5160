"""The orchestrator's rules that every release has, and the sections that several kinds share."""

from pathlib import Path

import pytest
from releases.cases import BOTH, NEW, OLD, bad, cases, ok, report_on, warns


def batching(cap):
    return [
        "the cap is the batch times the oversampling, rounded down, and at least a group",
        ok("", {"batch_size": 128, cap: 128, "oversampling_factor": None}),
        ok("batch_size = 10; oversampling_factor = 1.59", {cap: 15}),
        ok("batch_size = 8; group_size = 4; oversampling_factor = 0.1", {cap: 4}),
        warns("batch_size = 100; oversampling_factor = 1.15", "converted oversampling_factor", values={cap: 114}),
        "a written cap has to agree with a finite oversampling",
        ok(f"oversampling_factor = 2; {cap} = 256"),
        bad(f"oversampling_factor = 2; {cap} = 255", cap),
        bad("oversampling_factor = inf", "oversampling_factor"),
        "groups divide the batch, and fit under the cap",
        bad("group_size = 3", "group_size"),
        ok(f"group_size = 4; {cap} = 4"),
        bad(f"group_size = 4; {cap} = 3", cap),
        bad(f"batch_size = 6; group_size = 4; {cap} = 3", "batch_size", cap),
        "a batch of tokens needs a cap, and excludes the other sizes",
        ok(f"token_batch_size = 7; group_size = 3; {cap} = 3", {"batch_size": None}),
        bad(f"token_batch_size = 7; group_size = 3; {cap} = 2", cap),
        bad("token_batch_size = 7", "token_batch_size"),
        bad("token_batch_size = 7; batch_size = 8", "token_batch_size"),
        bad("token_batch_size = 7; oversampling_factor = 2", "oversampling_factor"),
    ]


@cases(OLD, *batching("max_inflight_rollouts"))
def test_batches_of_rollouts(case):
    case.verify("orchestrator")


@cases(NEW, *batching("max_inflight_episodes"))
def test_batches_of_episodes(case):
    case.verify("orchestrator")


@cases(
    BOTH,
    "the monitor takes the W&B name, unless it has its own",
    ok('wandb.name = "run"; prime_monitor = {}', {"prime_monitor.run_name": "run"}),
    ok('wandb.name = ""; prime_monitor = {}', {"prime_monitor.run_name": None}),
    ok('wandb.name = "run"; prime_monitor.run_name = "own"', {"prime_monitor.run_name": "own"}),
    "a benchmark runs four steps, and logs no extras",
    ok("bench = true; wandb = {}; ckpt = {}", {"max_steps": 4, "wandb.log_extras": None, "ckpt.interval": None}),
    warns("bench = true; max_steps = 9", "overwritten max_steps"),
    warns("bench = true; prime_monitor.log_extras.interval = 2", "dropped prime_monitor.log_extras"),
    "a length of zero gives a warning",
    warns("seq_len = 0", "out-of-range seq_len"),
    warns("train.sampling.max_completion_tokens = 0", "out-of-range train.sampling.max_completion_tokens"),
    "the tokenizer follows the model",
    ok('model.name = "Qwen/Qwen3-8B"', {"tokenizer.name": "Qwen/Qwen3-8B"}),
    "an elastic client ignores base_url",
    warns('model.client = {base_url = ["u"], elastic.hostname = "h"}', "no-effect model.client.base_url"),
    ok('model.client.elastic.hostname = "h"'),
)
def test_monitors_the_benchmark_and_the_model_fill_in_other_keys(case):
    case.verify("orchestrator")


@pytest.mark.parametrize("release", BOTH)
@pytest.mark.parametrize(("written", "field"), [("{}", "trajectory_id"), ('{X-Session-ID = "own"}', "own")])
def test_a_rollout_is_pinned_to_a_server(release, written, field):
    config = report_on("orchestrator", release, f"model.client.extra_headers_from_state = {written}").config
    assert config.policy_client.extra_headers_from_state == {"X-Session-ID": field}


@pytest.mark.parametrize(
    ("release", "snippet", "names"),
    [
        ("0.5.1", 'train.env = [{id = "me/a@1"}, {id = "b", name = "own"}]', ["me/a", "own"]),
        ("0.8", 'train.source = [{legacy.id = "me/a@1"}, {env = {id = "b", taskset.id = "c"}}]', ["me/a@1", "b+c"]),
    ],
)
def test_training_environments_know_their_names(release, snippet, names):
    config = report_on("orchestrator", release, snippet).config
    assert [entry.resolved_name for entry in config.training_environments] == names


@pytest.mark.parametrize("release", BOTH)
def test_log_levels_default_to_the_environment(release, monkeypatch):
    monkeypatch.setenv("PRIME_LOG_LEVEL", "debug")
    monkeypatch.setenv("PRIME_VF_LOG_LEVEL", "error")
    log = report_on("orchestrator", release, 'log.vf_level = "own"').config.log
    assert (log.level, log.vf_level) == ("debug", "own")


@pytest.mark.parametrize("release", BOTH)
def test_only_the_project_folder_becomes_absolute(release, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    slurm = report_on("sft", release, 'slurm = {project_dir = "a/../b", template_path = "t"}').config.slurm
    assert (slurm.project_dir, slurm.template_path) == (tmp_path.resolve() / "b", Path("t"))


@cases(
    BOTH,
    "a tilde is not expanded, and a NUL is refused",
    warns('slurm.project_dir = "~/prime-rl"', "fails-at-launch slurm.project_dir"),
    bad('slurm.project_dir = "a\\u0000"', "slurm.project_dir"),
)
def test_an_unusable_project_folder_is_reported(case):
    case.verify("sft")


@pytest.mark.parametrize("kind", ["rl", "sft", "trainer", "orchestrator", "inference"])
@cases(
    NEW,
    "a value is text",
    ok('env_vars = {N = "1", cuda_visible_devices = "0"}', {"env_vars.N": "1"}),
    bad("env_vars.N = 1", "env_vars.N"),
    "the launcher's own variables cannot be set",
    bad('env_vars.CUDA_VISIBLE_DEVICES = "0"', "env_vars.CUDA_VISIBLE_DEVICES"),
)
def test_environment_variables_are_text_and_not_the_launchers(kind, case):
    case.verify(kind)
