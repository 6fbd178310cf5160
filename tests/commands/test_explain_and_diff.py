import pytest


@pytest.fixture(autouse=True)
def eighty_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


@pytest.mark.parametrize("release", ["0.5.1", "0.8"])
@pytest.mark.parametrize("kind", ["rl", "sft", "trainer", "orchestrator", "inference", "env-server"])
def test_every_kind_of_every_release(run, write, kind, release):
    needed = {"rl": "[trainer]\n[orchestrator]\n", "env-server": "legacy.id = 'a'\n" * (release == "0.8")}
    config = f"{write('any.toml', needed.get(kind, ''))} --kind {kind} --release {release}"
    overview = run(f"explain {config}")
    assert overview.out.startswith(f"{kind}, for prime-rl {release}\n")
    assert max(map(len, overview.out.splitlines())) <= 80
    assert run(f"explain {config} --json").json["run"]["kind"] == kind
    assert run(f"explain {config} --key output-dir --json").json["origin"]["state"] == "default"
    assert run(f"diff {config} --json -- --output-dir elsewhere").json["changes"][0]["path"] == "output_dir"


def test_explain_a_key(run):
    assert run("explain @ new.toml --deployment.num-infer-gpus 4 --key inference.parallel.dp").out.splitlines()[:7] == [
        "inference.parallel.dp = 4                             derived",
        "  Degree of data parallelism.",
        "  Takes an integer, at least 1. The default is 1.",
        "",
        "  because dp is num_infer_gpus over tp",
        "  from deployment.num_infer_gpus = 4               --deployment.num-infer-gpus 4",
        "  from inference.parallel.tp = 1                      default",
    ]


def test_explain_an_unknown_key(run):
    outcome = run("explain new.toml --key trainer.optim.lrr --json")
    assert (outcome.status, outcome.json["ok"]) == (1, False)
    assert "did you mean trainer.optim.lr?" in outcome.err


def test_what_a_flag_would_do(run):
    assert run("diff new.toml -- --max-steps 5").out.splitlines() == [
        "A: new.toml                                           rl, release 0.8",
        "B: @ new.toml --max-steps 5                           rl, release 0.8",
        "",
        '~ max_steps = "None" -> 5                             default -> --max-steps 5',
        '    ~ trainer.max_steps = "None" -> 5',
        '    ~ orchestrator.max_steps = "None" -> 5',
        "",
        "1 cause, 2 effects.",
    ]


@pytest.mark.parametrize(
    "sides",
    [
        "new.toml '@ new.toml @ more.toml'",
        "new.toml 'new.toml --max-steps 5'",
        "'@ new.toml' -- @ more.toml",
        "@ new.toml --seq-len 64 -- --max-steps 5",
        "new.toml new.toml -- --max-steps 5",
        "new.toml --max-steps 5",
    ],
)
def test_ways_to_name_the_sides(run, write, sides):
    write("more.toml", "max_steps = 5\n")
    assert [change["path"] for change in run(f"diff --json {sides}").json["changes"]] == ["max_steps"]


@pytest.mark.parametrize("sides", ["", "new.toml", "a b c -- --x 1", "@ a.toml @ b.toml", "new.toml '@ \"x'"])
def test_unclear_sides_are_bad_usage(run, sides):
    assert run(f"diff {sides}").status == 2


def test_exit_code(run):
    assert run("diff new.toml -- --max-steps 5").status == 0
    assert run("diff new.toml --exit-code -- --max-steps 5").status == 1
    same = run("diff new.toml new.toml --exit-code")
    assert (same.status, same.out.splitlines()[-1]) == (0, "No differences: both resolve to the same run.")


def test_each_side_has_its_own_release(run, write):
    write("sft.toml", "[data]\nname = 'x'\n")
    for sides in ("old.toml new.toml", "sft.toml --release-a 0.5.1 --release-b 0.8", "sft.toml --release-a 0.5.1"):
        found = run(f"diff {sides} --json").json
        assert (found["a"]["release"], found["b"]["release"], found["changes"][-1]["kind"]) == (
            "0.5.1",
            "0.8",
            "schema",
        )


def test_a_flag_does_not_move_a_config_to_another_release(run, write):
    write("sft.toml", "[data]\nname = 'x'\n")
    assert run("diff sft.toml -- --model.fused-lm-head-token-chunk-size auto").status == 1


def test_unwritten_keys_are_counted_unless_all_are_asked_for(run):
    flag = "-- --trainer.model.lora.rank 4"
    assert "trainer.model.lora.dropout" not in run(f"diff new.toml {flag}").out
    assert "trainer.model.lora.dropout" in run(f"diff new.toml --all {flag}").out


def test_a_warning_about_both_sides_is_given_once(run):
    assert run("diff '@ new.toml --inference.parallel.dp 2' -- --max-steps 5").err.count("warning[overwritten]") == 1


@pytest.mark.parametrize("option", ["", "--json"])
def test_secrets_stay_out_of_the_output(run, option):
    flag = "--orchestrator.model.client.headers.Authorization hunter-two"
    for line in (f"diff new.toml {option} -- {flag}", f"explain new.toml {option} {flag}"):
        outcome = run(line)
        assert "***" in outcome.out
        assert "hunter" not in outcome.out + outcome.err
