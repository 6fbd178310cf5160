"""Which commands of a script are launches, and what is said of those that cannot be followed."""

import pytest

RL = "uv run rl @ new.toml"
PROGRAM = "import hydra\n\n@hydra.main(config_path='.', config_name='conf')\ndef main(config): ...\n"


@pytest.fixture
def results(run, write):
    write("conf.yaml", "lr: 1\nepochs: 1\nmodel: {name: a}\n")
    write("train.py", PROGRAM)
    write("other.py", "print()\n")

    def results(script, options="--release 0.8 --ignore wasted-run"):
        return run(f"validate --json {options} {write('job.sh', script)}").json["results"]

    return results


def problems(results):
    """The code and line of each error and warning."""
    found = (item for result in results for item in result["diagnostics"])
    return [(item["code"], item["line"]) for item in found if item["severity"] != "note"]


def unchecked(results):
    return [item["what"] for result in results for item in result["not_checked"]]


@pytest.mark.parametrize(
    "start",
    [
        "$PYTHON train.py",
        '"${PYTHON:-python3}" "$HERE/train.py"',
        "srun -m block ./train.py",
        "accelerate launch --multi_gpu train.py",
        "deepspeed --num_gpus=8 --module train",
        "nsys profile -t cuda python3 -u train.py",
        "apptainer exec a.sif ./train.py",
        "ray job submit -- python -m train",
        'if [ "${UV:-1}" = 1 ]; then RUN=(uv run python); else RUN=(python); fi; "${RUN[@]}" -m train',
        'if command -v uv; then RUN=(uv run train.py); else RUN=(python train.py); fi; srun "${RUN[@]}"',
    ],
)
def test_a_python_program_is_found_behind_what_starts_it(results, start):
    assert problems(results(f"{start} epochz=5", "--dialect hydra")) == [("unknown-key", 1)]


def test_each_command_that_a_branch_may_have_chosen_is_checked(results):
    script = f'case $1 in\n a) CMD="{RL} --nope 1";;\n b) CMD="uv run sft --nope 1";;\n *) exit 1\nesac\neval "$CMD"'
    assert problems(results(script)) == [("unknown-key", 2), ("unknown-key", 3)]


def test_the_defaults_choose_the_values_and_every_branch_is_checked(results):
    script = f'if [ -n "$BIG" ]; then\n N=8; {RL} --nope 1\nelse N=$((5 * 3)); fi\n{RL} --orchestrator.batch-size $N'
    first, second = results(f"{script} --orchestrator.group-size 4")
    assert problems([first]) == [("unknown-key", 2)]
    assert not second["ok"]
    assert "$BIG may be set from outside; its default is checked" in [item["message"] for item in second["diagnostics"]]


@pytest.mark.parametrize(
    ("script", "line"),
    [
        ("python train.py lr=2 \\\n# longer\nepochs=5", 3),
        ("python train.py lr=2\n  epochs=5", 2),
        ("python train.py \\\nlr=2\nepochs=5", 3),
        ("python train.py lr=2\n+model.size=$(date)", 2),
        ('python train.py lr=2 \\\n\n"$@"', 3),
        ('REST=(model.name=b)\npython train.py lr=2\n"${REST[@]}"', 1),
        ("python train.py \\\nlr=2\nstatus=$?", None),
        ("python train.py \\\n  lr=2\nname=next", None),
        ("python train.py lr=2; name=next", None),
    ],
)
def test_overrides_that_are_cut_off_get_a_warning(results, script, line):
    assert problems(results(script, "--dialect hydra")) == ([("launch-line", line)] if line else [])


def test_a_schemas_overrides_are_read_past_an_unknown_word_and_up_to_a_cut(results, write):
    write("schema.py", "from prime_configs import BaseConfig\n\nclass Config(BaseConfig):\n    lr: float = 1\n")
    write("main.py", "cli(Config)")
    found = results("python main.py $EXTRA lrr=2\n  lr=3", "--schema schema.py:Config")
    assert problems(found) == [("unknown-key", 1), ("launch-line", 2)]


@pytest.mark.parametrize(
    ("script", "options"),
    [
        ("uv run $PROGRAM @ new.toml", "--release 0.8"),
        ("./wrap.sh rl --trainer.optim.lr 1", "--release 0.8"),
        ("python -m $MODULE lr=1", "--dialect hydra"),
        ("python $SCRIPT lr=1", "--dialect hydra"),
        ("python gone.py lr=1", "--dialect hydra"),
        ("python other.py lr=1", "--dialect hydra"),
        ("bash run.sh model.name=b", "--dialect hydra"),
    ],
)
def test_what_looks_like_a_launch_is_listed_as_not_checked(results, run, script, options):
    found = results(f"\n{script}", options)
    assert [(result["ok"], result["line"]) for result in found] == [(True, 2)]
    assert unchecked(found) == ["the launch"]
    assert run(f"validate --complete {options} job.sh").status == 1
    shown = run(f"show {options} job.sh")
    assert shown.status == 2 and "job.sh:2" in shown.err


@pytest.mark.parametrize(
    ("script", "options"),
    [
        ("uv run prime-configs validate @ new.toml\necho rl @ new.toml", "--release 0.8"),
        ("inference() { true; }\ninference --port 1", "--release 0.8"),
        ("git config user.name=a\ncp train.py $OUT\npython other.py --fast", "--dialect hydra"),
    ],
)
def test_other_commands_are_passed_over(results, script, options):
    assert problems(results(script, options)) == [("nothing-to-check", None)]


@pytest.mark.parametrize(
    "before",
    ["echo $C", "cp $C out/", "cp -t out $C", "cat $C | grep x", "sed -i s/a/b/ $C", "sha256sum $C", "git add $C"],
)
def test_reading_a_file_does_not_make_it(results, before):
    assert problems(results(f"C=gone.toml\n{before}\nuv run rl @ $C")) == [("unreadable-file", 1)]


@pytest.mark.parametrize(
    ("script", "what"),
    [
        ("cp team/made.toml .\nuv run rl @ made.toml", ["made.toml"]),
        ("{ echo; } > made.toml\nuv run rl @ made.toml", ["made.toml"]),
        ("python make.py --out=made.toml\nuv run rl @ made.toml", ["made.toml"]),
        ("[ -f made.toml ] && uv run rl @ made.toml", ["made.toml"]),
        ("uv run rl @ ${C:-~/rl.toml}", ["$HOME/rl.toml"]),
        ('C="${1:-}"\nuv run rl @ "$C"', ["$1"]),
        (f'{RL} --wandb.name "$NAME" $EXTRA_ARGS', ["--wandb.name", "$EXTRA_ARGS"]),
        (f'A=()\n[ -n "$N" ] && A+=(--max-steps $N)\n{RL} "${{A[@]}}"', ["$N"]),
        (f"{RL} --max-steps ${{N:-5}}", []),
        (f"seq 3 | xargs -I{{}} {RL} --max-steps {{}}", ["--max-steps"]),
        (f"seq 3 | xargs -I % sh -c '{RL} --max-steps %'", ["--max-steps"]),
        (f"find . -name x -exec {RL} --wandb.name {{}} \\;", ["--wandb.name"]),
        (f'if [ "${{BIG:-0}}" = 1 ]; then A=(--seq-len 9); else A=(--max-steps 5); fi; {RL} "${{A[@]}}"', ["$BIG"]),
        (f'if [ "${{BIG:-0}}" = 1 ]; then A="--seq-len 9"; else A="--max-steps 5"; fi; {RL} $A', ["$BIG"]),
        (f'if [ "${{BIG:-0}}" = 1 ]; then A="--max-steps 9"; else A="--max-steps 5"; fi; {RL} $A', []),
        (f"seq 3 | xargs -n1 {RL} --max-steps", ["--max-steps"]),
        (f"parallel {RL} --max-steps {{1}} --seq-len {{2}} ::: 1 ::: 2", ["--max-steps", "--seq-len"]),
        ("parallel 'uv run rl @ {}' ::: *.toml", ["{}"]),
    ],
)
def test_what_only_the_shell_knows_is_named_and_is_no_error(results, script, what):
    found = results(script)
    assert problems(found) == []
    assert [name for name in unchecked(found) if name[0] in "$-{" or name.endswith(".toml")] == what
