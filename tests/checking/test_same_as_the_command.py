"""`Checker` gives exactly what `validate --json` prints, and takes the same options."""

import io
import shlex
from pathlib import Path

import pytest

import prime_configs as pc
from prime_configs.checking.settings import OPTIONS, Keywords, Settings
from prime_configs.commands.options.arguments import parser_for
from prime_configs.commands.options.parsers import PARSERS

RUN = "[trainer]\n[inference]\n[orchestrator]\ntrain.source = [{ env.taskset.id = 'gsm8k-v1' }]\n"
FILES = {
    "pyproject.toml": "[tool.prime-configs]\nrelease = '0.8'\nexclude = ['outputs']\n",
    "runs/rl.toml": RUN + "group_size = 8\n",
    "runs/lonely.toml": RUN,
    "runs/silenced.toml": "# prime-configs: ignore wasted-run\n" + RUN,
    "runs/small.toml": "# prime-configs: base rl.toml\n[orchestrator]\nbatch_size = 12\n",
    "runs/typo.toml": "max_step = 1\n" + RUN,
    "runs/broken.toml": "[trainer\n",
    "runs/ruff.toml": "line-length = 100\n",
    "runs/job.sh": 'uv run rl @ runs/rl.toml --trainer.optim.lrr 1 --wandb.name "$1"\nuv run evals @ runs/rl.toml\n',
    "runs/outputs/left_out.toml": RUN,
    "idle.sh": "echo nothing\n",
    "conf/main.yaml": "defaults:\n  - optim: adam\nsteps: ${optim.lr}\n",
    "conf/optim/adam.yaml": "lr: 1\n",
}
CASES = [
    ("", {}),
    ("runs", {}),
    ("runs", {"exclude": ["*.sh"], "strict": True}),
    ("runs/lonely.toml", {}),
    ("runs/lonely.toml", {"strict": True}),
    ("runs/lonely.toml", {"ignore": ["wasted-run"], "gpu": "H100"}),
    ("runs/silenced.toml runs/small.toml", {}),
    ("runs/small.toml", {"partial": True}),
    ("runs/typo.toml", {"allow_key": ["max_step"]}),
    ("runs/rl.toml", {"changed": True}),
    ("runs/rl.toml", {"release": "0.5.1"}),
    ("runs/rl.toml", {"isolated": True}),
    ("runs/job.sh idle.sh nowhere.toml", {}),
    ("@ runs/rl.toml --trainer.optim.lr=1e-5", {}),
    ("uv run rl @ runs/small.toml --max-steps 5", {}),
    ("'uv run sft @ runs/rl.toml'", {}),
    ("--max-steps 5", {"config": ["0.8/rl"]}),
    ("conf", {"dialect": "hydra"}),
    ("conf/main.yaml optim=sgd", {"dialect": "hydra"}),
    ("runs/rl.toml", {"release": "./nowhere"}),
    ("runs/rl.toml", {"kind": "rll"}),
    ("runs/rl.toml --strikt", {}),
    ("runs/rl.toml -- --strict", {}),
]


def as_options(keywords):
    for name, value in keywords.items():
        option = f"--{name.replace('_', '-')}"
        for item in value if isinstance(value, list) else [value]:
            yield from [option] if item is True else [option, item]


def checked(*words, texts=None, **keywords):
    with pc.Checker(**keywords) as checker:
        return [result.as_json() for result in checker.check(*words, texts=texts)]


@pytest.mark.parametrize(("line", "keywords"), CASES, ids=[" ".join([line, *keywords]) for line, keywords in CASES])
def test_keywords_words_and_unsaved_texts_all_give_the_commands_results(run, write, line, keywords):
    for name, text in FILES.items():
        write(name, text)
    words, options = shlex.split(line), list(as_options(keywords))
    printed = run(shlex.join(["validate", "--json", *options, *words])).json["results"]

    assert printed
    assert checked(*words, **keywords) == printed
    assert checked("--json", *options, *words) == printed
    for name in FILES:
        Path(name).write_text("stale = [")
    assert checked(*words, texts=FILES, **keywords) == printed
    for name in FILES:
        Path(name).unlink()
    assert checked(*words, texts=FILES, **keywords) == printed


def test_it_gives_the_warnings_that_only_the_command_gave(write):
    write("rl.toml", "# prime-configs: ignore no-effect\n" + RUN)
    with pc.Checker(release="0.8") as checker:
        (result,) = checker.check(Path("rl.toml"))
    assert (result.ok, result.kind, result.release, result.files) == (True, "rl", "0.8", ("rl.toml",))
    assert [item.code for item in result.diagnostics if item.severity == "warning"] == ["wasted-run"]


def test_a_checkout_gives_the_commands_results_too(run, clone, write):
    commit = clone.commit()
    write("job.sh", "uv run rl @ rl.toml --orchestrator.batch-size 6\n")
    printed = run("validate --json rl.toml job.sh --release ./prime-rl").json["results"]
    assert [(result["ok"], result["commit"]) for result in printed] == [(True, commit), (False, commit)]
    assert checked("rl.toml", "job.sh", release=Path("./prime-rl")) == printed


def test_standard_input_may_be_given_as_a_text(run, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(FILES["runs/typo.toml"]))
    assert checked("-", texts={"-": FILES["runs/typo.toml"]}) == run("validate --json -").json["results"]


def test_the_keywords_are_the_commands_options():
    options = parser_for("validate", "check", PARSERS["validate"]).options
    assert {name: takes_value for name, takes_value in options.items() if name not in ("-h", "--help")} == OPTIONS
    assert tuple(Keywords.__annotations__) == Settings._fields


def test_a_word_beats_a_keyword_for_one_check_and_lists_add_up(write):
    write("rl.toml", "mine = 1\nyours = 2\n" + RUN)
    with pc.Checker(release="0.8", strict=True, allow_keys="mine") as checker:
        verdicts = [checker.check("rl.toml", "--allow-key=yours", *more)[0].ok for more in (["--no-strict"], [])]
        assert verdicts == [True, False]
        assert [item.path for item in checker.check("rl.toml")[0].diagnostics if item.severity == "error"] == ["yours"]


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"relase": "0.8"}, TypeError, "did you mean 'release'"),
        ({"strict": "no"}, TypeError, "True or False"),
        ({"release": 0.8}, TypeError, "release takes text"),
        ({"ignore": [3]}, TypeError, "ignore takes text"),
        ({"dialect": "hidra"}, ValueError, "did you mean hydra"),
    ],
)
def test_a_wrong_keyword_is_raised_at_once(keywords, error, message):
    with pytest.raises(error, match=message):
        pc.Checker(**keywords)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--release", "--release needs a value"),
        ("--release --strict", "--release needs a value"),
        ("--strict=yes", "--strict takes no value"),
        ("--dialect hidra", "did you mean hydra"),
        ("--release 0.9", "is not built in"),
    ],
)
def test_a_wrong_option_among_the_words_is_a_failed_result(run, words, message):
    (result,) = checked("new.toml", *words.split())
    assert (result["ok"], [item["code"] for item in result["diagnostics"]]) == (False, ["bad-usage"])
    assert message in result["diagnostics"][0]["message"]


def test_a_text_lasts_for_one_check_and_is_never_written(write):
    write("rl.toml", RUN)
    with pc.Checker(release="0.8") as checker:
        assert not checker.check("rl.toml", texts={Path("rl.toml").absolute(): "oops"})[0].ok
        assert checker.check("rl.toml")[0].ok
        with pytest.raises(TypeError, match="is a str, not NoneType"):
            checker.check("rl.toml", texts={"rl.toml": None})
    assert Path("rl.toml").read_text() == RUN
