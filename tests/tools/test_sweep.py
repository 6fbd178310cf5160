"""Sweeps from Python: points, their names and folders, and their files."""

import shlex
from pathlib import Path, PureWindowsPath

import pytest

from prime_configs import BaseConfig, ConfigError, ConfigWarning, load, schema_for, sweep
from prime_configs.core.paths import lookup
from prime_configs.tools.sweep.labels import labels_of

pytestmark = pytest.mark.filterwarnings("ignore::prime_configs.ConfigWarning")

LR = {"trainer.optim.lr": [1e-6, 3e-6]}


def rl(*args, release="0.8"):
    entry = {"source": [{"env": {"taskset": {"id": "a"}}}]} if release == "0.8" else {"env": [{"id": "a"}]}
    return load(
        schema_for("rl", release), {"trainer": {}, "orchestrator": {"train": entry}, "inference": {}}, args=args
    )


def test_a_grid_has_each_combination_and_zip_each_row():
    vary = LR | {"orchestrator.group_size": (4, 8)}
    assert [point.name for point in sweep(rl(), vary).points] == [
        f"lr-{lr}_group_size-{size}" for lr in ("1e-06", "3e-06") for size in (4, 8)
    ]
    configs = [point.config for point in sweep(rl(), vary, zip=True).points]
    assert [(config.trainer.optim.lr, config.orchestrator.group_size) for config in configs] == [(1e-6, 4), (3e-6, 8)]


@pytest.mark.parametrize("release", ["0.5.1", "0.8"])
@pytest.mark.parametrize(
    ("args", "key", "value"),
    [
        ("", "output_dir", "outputs/s/lr-1e-06"),
        ("--output-dir /x", "orchestrator.output_dir", "/x/s/lr-1e-06/run_default"),
        ("--trainer.output-dir /x --orchestrator.output-dir /x/run_a", "output_dir", "/x/s/lr-1e-06"),
        ("--ckpt.output-dir /big", "trainer.ckpt.output_dir", "/big/s/lr-1e-06"),
        ("--orchestrator.bench --trainer.bench.output-json r.json", "trainer.bench.output_json", "r-s-lr-1e-06.json"),
        ("--max-steps 3 --trainer.trace-path /traces", "trainer.trace_path", "/traces/s/lr-1e-06"),
        ("--slurm", "slurm.job_name", "s-lr-1e-06"),
        ("--slurm.job-name mine", "slurm.job_name", "mine-s-lr-1e-06"),
        ("--wandb", "trainer.wandb.name", "s-lr-1e-06"),
        ("--wandb.name mine", "orchestrator.wandb.name", "mine-s-lr-1e-06"),
        ("--wandb --trainer.wandb.name t", "trainer.wandb.name", "t-s-lr-1e-06"),
        ("--wandb --trainer.wandb.name t", "orchestrator.wandb.name", "s-lr-1e-06"),
        ("", "wandb", "None"),
        ("", "slurm", "None"),
    ],
)
def test_each_written_file_has_its_own_folder_and_names(tmp_path, release, args, key, value):
    result = sweep(rl(*args.split(), release=release), LR, name="s")
    first, _ = result.write(tmp_path)
    assert str(lookup(load(schema_for("rl", release), first), key)) == value
    assert load(schema_for("rl", release), first) == result.points[0].config


@pytest.mark.parametrize(
    ("args", "vary", "codes"),
    [
        ("--ckpt.resume-step 100", {}, ["fails-at-launch"]),
        ("--ckpt.resume-step -1", {}, ["no-effect"]),
        ("--ckpt", {"ckpt.resume_step": [None, 5]}, ["fails-at-launch"]),
        ("--ckpt.resume-step 100", {"output_dir": ["a", "b"]}, []),
        ("--ckpt.resume-step 100 --ckpt.output-dir /big", {"output_dir": ["a", "b"]}, ["fails-at-launch"]),
        ("--ckpt", {}, []),
    ],
)
def test_a_run_that_resumes_is_told_that_its_folder_is_new(args, vary, codes):
    found = sweep(rl(*args.split()), LR | vary, zip=True).diagnostics
    assert [item.code for item in found if "new folder" in item.message] == codes


def test_a_clusters_paths_get_no_backslashes_on_windows():
    class Job(BaseConfig):
        output_dir: PureWindowsPath = PureWindowsPath("/scratch/runs")
        rate: int = 1

    (point,) = sweep(load(Job, {}), {"rate": [2]}).points
    assert 'output_dir = "/scratch/runs/sweep/rate-2"' in point.text


def test_an_orchestrator_stays_inside_its_trainers_folder():
    (point,) = sweep(load(schema_for("orchestrator", "0.8"), {}), {"seq_len": [64]}).points
    assert point.config.output_dir == Path("outputs/run_default-sweep-seq_len-64")


def test_a_varied_folder_is_kept_if_it_alone_keeps_the_points_apart():
    vary = LR | {"output_dir": ["a", "b"]}
    assert [str(point.config.output_dir) for point in sweep(rl(), vary, zip=True).points] == ["a", "b"]
    assert len({point.config.output_dir for point in sweep(rl(), vary).points}) == 4


def test_a_section_that_only_some_points_have_is_named_there():
    off, on = sweep(rl(), {"wandb": [None, {"project": "p"}]}).points
    assert (off.config.wandb, on.config.wandb.name) == (None, "sweep-wandb-project-p")


def test_gpu_hours_add_up():
    result = sweep(rl("--slurm"), {"slurm.time": ["1:30:00", "1-0", None]})
    assert [point.reserved_gpu_hours for point in result.points] == [12, 192, None]
    assert result.reserved_gpu_hours == 204


def test_a_bad_point_stops_it_unless_it_is_skipped():
    vary = {"orchestrator.group_size": [7, 8]}
    with pytest.raises(ConfigError, match="in group_size-7"):
        sweep(rl(), vary)
    result = sweep(rl(), vary, skip_invalid=True)
    assert [[point.name for point in group] for group in (result.points, result.skipped)] == [
        ["group_size-8"],
        ["group_size-7"],
    ]
    with pytest.raises(ConfigError, match="in every point"):
        sweep(rl(), {"max_stepz": [1, 2]}, skip_invalid=True)


def test_a_warning_is_issued_once():
    with pytest.warns(ConfigWarning) as caught:
        sweep(rl(), LR | {"deployment.num_infer_gpus": [4]})
    assert [item.message.diagnostic.code for item in caught].count("mismatch") == 1


@pytest.mark.parametrize(
    ("vary", "zipped", "message"),
    [
        ({}, False, "at least one key"),
        ({"max_steps": []}, False, "a value for each"),
        ({"max_steps": [1, 1]}, False, "comes twice"),
        ({"max_steps": [1], **LR}, True, "max_steps has 1 and trainer.optim.lr has 2"),
        ({"max_steps": range(101), "seq_len": range(100)}, False, "10,000 points at most"),
        ({"max_steps": range(10**12)}, False, "10,000 points at most"),
    ],
)
def test_a_senseless_sweep_is_refused(vary, zipped, message):
    with pytest.raises(ConfigError, match=message):
        sweep(rl(), vary, zip=zipped)


def test_text_is_not_taken_for_a_list_of_letters():
    with pytest.raises(TypeError, match="are a list"):
        sweep(rl(), {"model.name": "ab"})


@pytest.mark.parametrize(
    ("points", "labels"),
    [
        ([{"model.name": "Qwen/Qwen3-4B"}], ["model.name-Qwen3-4B"]),
        ([{"trainer.seq_len": 1, "orchestrator.seq_len": -1}], ["trainer.seq_len-1_orchestrator.seq_len-neg1"]),
        ([{"a": "x/../$(b) c"}, {"a": [True, 2]}], ["a-b-c", "a-True-2"]),
        ([{"a": "one/X"}, {"a": "two/x"}, {"a": "x_1"}], ["a-X_1_1", "a-x_2", "a-x_1_3"]),
    ],
    ids=["a model", "keys that end alike", "unsafe characters", "values that end alike"],
)
def test_labels_are_short_safe_and_distinct(points, labels):
    assert labels_of(points) == labels


def test_nothing_is_overwritten_and_nothing_is_left_of_a_failed_write(tmp_path, monkeypatch):
    result = sweep(rl(), LR)
    last = result.files(tmp_path)[-1]
    last.write_text("mine")
    with pytest.raises(ConfigError, match="exists"):
        result.write(tmp_path)
    monkeypatch.setattr("os.path.lexists", lambda path: False)  # As if it had come after the check.
    with pytest.raises(FileExistsError):
        result.write(tmp_path)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(last, "mine")]


def test_launch_lines_are_quoted():
    line = sweep(rl(), LR).launch_lines("it's $HOME")[0]
    assert shlex.split(line) == ["uv", "run", "rl", "@", "it's $HOME/lr-1e-06.toml"]


def test_a_schema_without_folders_gets_a_note():
    class Plain(BaseConfig):
        rate: float = 1.0

    result = sweep(load(Plain, {}), {"rate": [2, 3]})
    assert [point.config.rate for point in result.points] == [2, 3]
    assert [item.code for item in result.diagnostics] == ["shared-output"]
    assert result.launch_lines("out")[0] == "@ out/rate-2.toml"
