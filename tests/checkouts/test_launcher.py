"""`validate`, `dry-run` and `show --split` with the miniature's own launcher."""

import os
import shlex
import shutil
from pathlib import Path

import pytest
import tomli
from checkouts.conftest import MINIATURE, RL
from checkouts.later import later  # noqa: F401

import prime_configs as pc

LAUNCHER = "src/prime_rl/entrypoints/rl.py"
SCRIPT_CASES = {
    "--slurm.job-name 'run #3'": None,
    "--slurm.job-name '\"my run\"'": None,
    "--slurm.job-name 'run --qos high'": None,
    "--slurm.time '12:00:00 --qos=high'": None,
    "--slurm.pre-run-command 'echo \"$(date)\" > started'": None,
    """--env-vars '{"A": "x y;", "B": "$(hostname)"}'""": None,
    '--slurm.job-name "team\'s"': ("slurm.job_name", "end of a quotation"),
    "--slurm.job-name 'my run'": ("slurm.job_name", "second word"),
    "--slurm.time '2 days'": ("slurm.time", "cannot read this time limit"),
    "--name 'math(2)'": ("name", "reads the ( as its own"),
    "--trainer.model.name 'my model'": ("trainer.model.name", "reads the space as its own"),
    "--output-dir '~/runs'": ("output_dir", "reads the ~ as its own"),
    "--output-dir '$SCRATCH/runs'": ("output_dir", "reads the $ as its own"),
    '--env-vars.A "it\'s"': ("env_vars.A", "reads the ' as its own"),
    "--env-vars.A '\"a\"'": ("env_vars.A", 'reads the " as its own'),
    '--slurm.pre-run-command "echo it\'s"': ("slurm.pre_run_command", "leaves a quote"),
}


@pytest.fixture(scope="module")
def checker():
    with pc.Checker(release=str(MINIATURE), isolated=True) as checker:
        yield checker


@pytest.fixture
def used(write):
    """A run that has been, in `outputs`."""
    write("rl.toml", RL)
    for name in ("checkpoints/step_10", "rollouts/step_10", "rollouts/step_20"):
        os.makedirs(f"outputs/{name}")
        Path(f"outputs/{name}/data").write_text(name)


def at_launch(result):
    assert result.ok
    return [(item.path, item.message) for item in result.diagnostics if item.code == "fails-at-launch"]


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def dry_run(run, flags="", release=MINIATURE):
    before = contents()
    outcome = run(f"dry-run --release {shlex.quote(str(release))} @ rl.toml {flags}")
    assert contents() == before
    return outcome


def reasons(run, flags=""):
    (result,) = run(f"validate --release ./prime-rl --json @ rl.toml {flags}").json["results"]
    assert result["ok"] and not [item for item in result["diagnostics"] if item["code"] == "fails-at-launch"]
    return {item["what"]: item["why"] for item in result["not_checked"]}


def test_a_refusal_is_a_warning_at_its_keys(checker, used):
    (result,) = checker.check("@", "rl.toml", "--inference", "--deployment.num-infer-gpus", "0", "--max-steps", "3")
    refusal = ("deployment.num_infer_gpus", "the launcher stops with ValueError: the server has no GPU")
    assert refusal in at_launch(result)


def test_a_config_does_not_go_bad_once_it_has_run(checker, used):
    before = contents()
    for flags in ("", "--clean-output-dir", "--output-dir new --ckpt.output-dir outputs"):
        assert at_launch(checker.check("@", "rl.toml", *flags.split())[0]) == []
    assert contents() == before


@pytest.mark.parametrize(("flags", "expected"), SCRIPT_CASES.items(), ids=list(SCRIPT_CASES))
def test_the_job_script_is_read(checker, used, flags, expected):
    (result,) = checker.check("@", "rl.toml", "--slurm", *shlex.split(flags))
    found = at_launch(result)
    assert [path for path, _ in found] == ([expected[0]] if expected else [])
    assert all(expected[1] in message for _, message in found)
    assert not {"the launcher", "the job script"} & {item.what for item in result.not_checked}


def test_a_template_of_ones_own_is_read_too(checker, used, write):
    write("own.j2", "#!/bin/sh\n#SBATCH -J '{{ slurm.job_name }}'\necho \"{{ name }}\" {{ name | urlencode }}\n")
    words = ["@", "rl.toml", "--slurm.template-path", "own.j2", "--slurm.job-name", "a b", "--name"]
    assert at_launch(checker.check(*words, "my run")[0]) == []
    write("own.j2", "#!/bin/sh\n#SBATCH -J '{{ slurm.job_name }}'\nbash <<'END'\necho {{ name }}\nEND\n")
    assert [path for path, _ in at_launch(checker.check(*words, "my run")[0])] == ["name"]


def test_the_launch_inside_the_job_is_rehearsed(clone, run):
    clone.on_validation("assert self.slurm or not self.max_steps, 'only under SLURM'")
    out = run("validate --release ./prime-rl @ rl.toml --slurm --max-steps 5").out
    assert "--max-steps 5: warning[fails-at-launch]: the launcher stops with Assertion failed, only under SLURM" in out


@pytest.mark.parametrize(
    ("statement", "why"),
    [
        ("assert not config.max_steps or torch.cuda.device_count() == 8", "calls torch.cuda.device_count"),
        ("config.max_steps and subprocess.run(['true'])", "tries to start a process"),
        ("import prime_rl.absent", "cannot import prime_rl.absent"),
        ("raise KeyError('CLUSTER')", "no written key is to blame"),
    ],
)
def test_our_own_limit_is_not_checked(clone, run, statement, why):
    clone.edit("    prepare(config)\n", f"    {statement}\n", LAUNCHER)
    assert why in reasons(run, "--max-steps 5")["the launcher"]


def test_the_job_script_needs_jinja_and_its_template(clone, run, write):
    assert "not on this machine" in reasons(run, "--slurm.template-path absent.j2")["the job script"]
    write("prime-rl/src/jinja2.py", "raise ModuleNotFoundError(name='jinja2')")
    assert "prime-configs[stacks]" in reasons(run, "--slurm")["the job script"]


def test_resuming_needs_the_runs_name(later, run, write):  # noqa: F811
    write("rl.toml", RL)
    with pc.Checker(release=later, isolated=True) as checker:
        said = [str(checker.check("@", "rl.toml", "--resume", *more)[0].diagnostics) for more in ([], ["--run.name=a"])]
    assert ["without run.name, each launch gets a new folder" in text for text in said] == [True, False]


def test_a_dry_run_lists_what_would_happen(run, used):
    out = dry_run(run, "--slurm --ckpt.resume-step 10").out.splitlines()
    assert [line for line in out if line.startswith("would")] == [
        "would delete outputs/rollouts/step_20",
        "would write outputs/configs/rl.toml",
        "would write outputs/rl.sbatch",
        "would submit outputs/rl.sbatch",
    ]


def test_a_dry_run_shows_a_file_as_the_real_launch_writes_it(run, used):
    flags = "--slurm.job-name mine --output-dir new --show"
    assert dry_run(run, f"{flags} rl.sbatch").out.startswith("#!/bin/bash\n#SBATCH --job-name=mine\n")
    assert tomli.loads(dry_run(run, f"{flags} configs/rl.toml").out)["dry_run"] is False
    outcome = dry_run(run, f"{flags} sbatch")
    assert (outcome.status, outcome.out, "new/rl.sbatch" in outcome.err) == (2, "", True)


@pytest.mark.parametrize(
    ("flags", "said"),
    [("", "checkpoints of another run"), ("--output-dir new --slurm.template-path absent.j2", "TemplateNotFound")],
)
def test_a_dry_run_fails_where_the_launcher_would(run, used, flags, said):
    outcome = dry_run(run, flags)
    assert (outcome.status, said in outcome.out, "would submit" in outcome.out) == (1, True, False)


@pytest.mark.skipif(os.name == "nt", reason="it makes a symbolic link")
@pytest.mark.parametrize("folder", ["{here}/outputs", "kept/../outputs", "link/outputs", "link/kept/../outputs"])
def test_cleaning_is_told_and_not_done(run, used, folder):
    os.makedirs("kept/checkpoints/step_5")
    os.symlink(os.getcwd(), "link")
    flags = f"--clean-output-dir --output-dir {folder.format(here=os.getcwd())} --ckpt.output-dir kept --json"
    (result,) = dry_run(run, flags).json["results"]
    assert result["delete"] == ["outputs", "kept"]
    assert result["write"] == ["outputs/configs/trainer.toml", "outputs/configs/orchestrator.toml"]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--ckpt.resume-step 15", "there is no step_15 in outputs/checkpoints"),
        ("--ckpt.resume-step=-1 --output-dir new", "starts from scratch"),
        ("--ckpt.resume-step=-1 --ckpt.output-dir new", "starts from scratch"),
        ("--ckpt.resume-step=-1", "not checked: the saved config"),
    ],
)
def test_a_dry_run_looks_for_the_checkpoint(run, used, flags, said):
    outcome = dry_run(run, flags)
    assert (outcome.status, said in outcome.out) == (0, True)


def test_a_dry_run_compares_with_the_saved_config(later, run, used):  # noqa: F811
    trainer = Path(shutil.copytree(later, "later"), "packages/prime-rl-configs/src/prime_rl/configs/trainer.py")
    trainer.write_text(trainer.read_text() + "    log: str = ''\n    tokenizer: str = ''\n")  # As a real one has.
    os.mkdir("outputs/configs")
    Path("rl.toml").write_text("[trainer]\n[orchestrator]\n")
    Path("outputs/configs/rl.json").write_text(run("show --release ./later rl.toml --resolved --json").out)
    flags = "--output-dir . --run.name outputs --resume"
    out = dry_run(run, flags, "./later").out
    assert "cannot resume" not in out and "not checked" not in out
    assert "weights of another model" in dry_run(run, f"{flags} --model.name other", "./later").out


def test_a_dry_run_needs_a_launcher(run, write):
    write("evals.toml", "model = 'a'")
    assert "name a checkout" in run("dry-run new.toml").err
    assert "has no --dry-run" in run(f"dry-run evals.toml --kind evals --release {MINIATURE}").err


def test_a_split_has_the_launchers_files_and_every_none(clone, run):
    clone.edit("tomli_w.dumps(section", "'by = \"them\"\\n' + tomli_w.dumps(section", LAUNCHER)
    assert run("show --release ./prime-rl @ rl.toml --trainer.optim.max-norm None --split parts").status == 0
    trainer = tomli.loads(Path("parts/trainer.toml").read_text())
    assert (trainer["by"], trainer["optim"]["max_norm"]) == ("them", "None")


def test_a_split_keeps_the_keys_that_the_launcher_was_not_given(clone, run, write):
    write("rl.toml", RL.replace('"counting"', '"absent"\nenv.taskset.own = 7'))
    assert run("show --release ./prime-rl rl.toml --split parts").status == 0
    assert "own = 7" in Path("parts/orchestrator.toml").read_text()
