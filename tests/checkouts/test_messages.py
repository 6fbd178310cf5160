"""A checkout gives the verdict, and its mistakes are told as the built-in releases' are."""

import pytest

SOURCE = '[[orchestrator.train.source]]\nenv.taskset.id = "counting"\n'
BARE = "[trainer]\n[orchestrator]\n"
TRAINS = 'train.source = [{ env.taskset.id = "counting" }]\n'


def told(report):
    return [(item.code, item.path, item.line) for item in report.diagnostics]


def test_the_values_are_those_of_its_validators(judge):
    config = judge(f"max_steps = 5\n{BARE}[inference]\n[deployment]\nnum_infer_gpus = 4\n{SOURCE}").config
    assert (config.trainer.max_steps, config.inference.replicas) == (5, 4)
    assert config.orchestrator.train.source[0].env.taskset.highest == 10


def test_its_own_loader_reads_the_table(judge):
    assert judge(f"ignored_by_the_loader = 1\n{BARE}").ok


def test_flags_are_read_by_its_types(judge):
    flags = ["--trainer.optim.max-norm", "None", "--orchestrator.rollouts-per-example", "4", "--inference"]
    config = judge(BARE + SOURCE, *flags, "--orchestrator.train.source.0.env.taskset.highest", "3").config
    assert (config.trainer.optim.max_norm, config.orchestrator.group_size, config.inference.replicas) == (None, 4, 1)
    assert config.orchestrator.train.source[0].env.taskset.highest == 3


@pytest.mark.parametrize(
    ("text", "path", "says"),
    [
        pytest.param("optim.lrr = 1", "trainer.optim.lrr", "did you mean lr?", id="typo below a union"),
        pytest.param("lr = 1", "trainer.lr", "it belongs at trainer.optim.lr", id="wrong section"),
        pytest.param("optim.momentum = 1", "trainer.optim.momentum", 'add type = "sgd"', id="other variant"),
        pytest.param("optim.type = 'adam'", "trainer.optim.type", 'did you mean "adamw"?', id="unknown tag"),
        pytest.param("optim.lr = -1", "trainer.optim.lr", "must be above 0, not -1", id="out of bounds"),
        pytest.param("max_steps = 'many'", "trainer.max_steps", 'an integer or "None"', id="wrong type"),
        pytest.param("max_steps = [1]", "trainer.max_steps", "not [1]", id="list for a number"),
        pytest.param("model = 3", "trainer.model", "must be a table", id="value for a section"),
    ],
)
def test_a_bad_key_is_shown_as_it_was_written(judge, text, path, says):
    (item,) = judge(f"[orchestrator]\n[trainer]\n{text}\n").diagnostics
    assert (item.path, item.file, item.line) == (path, "rl.toml", 3)
    assert says in str(item) and "^" in item.excerpt[1]


def test_a_key_that_is_copied_elsewhere_gives_one_error(judge):
    assert told(judge(f"max_steps = 'many'\n{BARE}")) == [("bad-value", "max_steps", 1)]


def test_a_plugin_has_keys_of_its_own(judge):
    (item,) = judge(f"{BARE}{SOURCE}env.taskset.higest = 3\n").diagnostics
    assert (item.code, item.line, item.hint) == ("unknown-key", 5, "did you mean highest?")


def test_a_rule_is_placed_at_the_keys_that_break_it(judge):
    (item,) = judge("max_steps = 5\n[trainer]\n[orchestrator]\nrollouts_per_example = 4\nbatch_size = 6\n").diagnostics
    assert (item.code, item.path, item.line) == ("conflict", "orchestrator.batch_size", 5)
    assert item.message == "the batch size has to be a multiple of a group"
    assert "rl.py:" in item.hint


def test_a_rule_names_each_key_that_it_rests_on(judge):
    (item,) = judge(f"{BARE}[deployment]\nnum_train_gpus = 4\nnum_infer_gpus = 6\n").diagnostics
    assert item.related == ("deployment.num_train_gpus = 4 (rl.toml:4)", "deployment.num_infer_gpus = 6 (rl.toml:5)")


def test_all_independent_mistakes_come_out_in_one_run(judge):
    text = f"[trainer]\noptim.lrr = 1\n[orchestrator]\nbatch_size = 6\n{SOURCE}env.taskset.x = 1\nenv.y = 2\n"
    report = judge(f"{text}[deployment]\nnum_train_gpus = 8\n")
    assert [item.line for item in report.diagnostics] == [2, 4, 7, 8, 10]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("batch_size = 'many'\ngroup_size = 48", id="its default breaks a rule"),
        pytest.param("batch_sise = 96\ngroup_size = 48", id="the default of the key that was meant does"),
        pytest.param("[[orchestrator.train.source]]\nenv.taskset.idd = 'counting'", id="a rule misses it"),
    ],
)
def test_taking_out_a_bad_key_causes_no_second_error(judge, text):
    assert len(judge(f"{BARE}{text}\n").diagnostics) == 1


def test_a_missing_section_hides_no_other_mistake(judge):
    report = judge("[orchestrator]\nbatch_size = 6\n")
    assert {item.code for item in report.diagnostics} == {"missing-section", "conflict"}


def test_a_missing_key_is_told_once_and_hides_nothing(judge):
    assert told(judge("examples = 1", kind="evals")) == [("missing-key", "model", None)]
    assert [code for code, _, _ in told(judge("model = 1\n[[source]]", kind="evals"))] == ["bad-value", "conflict"]


def test_a_value_that_comes_out_different_gets_a_warning(judge):
    report = judge(f"{BARE}{TRAINS}[inference]\nreplicas = 2\n[deployment]\nnum_infer_gpus = 4\n")
    (item,) = report.diagnostics
    assert (report.ok, item.code, item.line) == (True, "overwritten", 5)
    assert "is overwritten with 4" in item.message and item.related == ("deployment.num_infer_gpus = 4 (rl.toml:7)",)


@pytest.mark.slow
def test_so_does_a_section_that_is_switched_off_and_comes_back(clone, run, write):
    clone.edit(
        "    name: str | None = None",
        "    name: str | None = None\n    spare: InferenceConfig | None = InferenceConfig()",
    )
    clone.on_validation("self.spare = self.inference = InferenceConfig()")
    write("rl.toml", f'spare = "None"\ninference = "None"\n{BARE}{TRAINS}')
    [item] = run("validate rl.toml --release ./prime-rl --json").json["results"][0]["diagnostics"]
    assert (item["code"], item["path"], "is switched on" in item["message"]) == ("overwritten", "spare", True)


def test_a_value_that_is_only_converted_gets_none(judge):
    assert told(judge(f"template = './a//b'\nmax_steps = '5'\n{BARE}{TRAINS}batch_size = 16.0\n")) == []


def test_a_key_that_its_class_ignores_gets_a_warning(judge):
    (item,) = judge(f"{BARE}{TRAINS}renderer = {{ name = 'qwen3', enable_thinkng = false }}\n").diagnostics
    assert (item.code, item.hint) == ("dropped", "did you mean enable_thinking?")


def test_a_key_of_an_older_prime_rl_is_pointed_to_migrate(judge):
    (item,) = judge(f"{BARE}[[orchestrator.train.env]]\nid = 'a'\n").diagnostics
    assert (item.code, "prime-configs migrate rl.toml --to" in item.hint) == ("old-key", True)


def test_a_key_of_a_newer_one_is_no_typo(clone, run, write):
    clone.edit("    batch_size:", "    wandb: None = None\n    batch_size:")
    write("rl.toml", f"{BARE}[inference.vllm]\n")
    assert "inference.vllm is from a prime-rl newer than ./prime-rl" in run("validate rl.toml --release ./prime-rl").out


def test_an_overlay_needs_no_section_and_breaks_no_rule(judge):
    assert judge("[orchestrator]\nbatch_size = 6\n", partial=True).ok
    assert told(judge("[orchestrator]\nbatch_sise = 6\n", partial=True))[0][0] == "unknown-key"


def test_an_allowed_key_is_passed_over(judge):
    assert told(judge(f"{BARE}{TRAINS}extra = 1\n", allow_keys=["orchestrator.extra"])) == []


def test_a_rule_that_needs_a_placeholder_is_said_to_be_unchecked(judge):
    report = judge(f"{BARE}allowed_hosts = ['example.com']\n{TRAINS}")
    (item,) = report.diagnostics
    assert (report.ok, item.code, item.line) == (True, "not-checked", 3)
    assert "httpx.URL" in item.message and "--real-imports" in item.hint
    assert report.config.orchestrator.allowed_hosts == ["example.com"]


@pytest.mark.slow
def test_thousands_of_mistakes_take_a_bounded_number_of_runs(judge, monkeypatch):
    from prime_configs.foreign.process import Worker

    runs, validate = [], Worker.validate
    monkeypatch.setattr(Worker, "validate", lambda *arguments: runs.append(1) or validate(*arguments))
    report = judge(BARE + "[[orchestrator.train.source]]\nratio = 2\n" * 2000)
    assert not report.ok and len(report.diagnostics) == 2000
    assert len(runs) < 40


@pytest.mark.parametrize("value", ["[[1]]", "{ a = 1 }"])
def test_a_bad_value_that_is_copied_into_a_section_is_told_once(judge, value):
    (item,) = judge(f"max_steps = {value}\n[trainer]\n[orchestrator]\n").diagnostics
    assert (item.path, item.line) == ("max_steps", 1)


@pytest.mark.parametrize(
    "lines",
    [
        pytest.param("[trainer.optim]\ntpye = 'sgd'\nmomentum = 0.5", id="a tag"),
        pytest.param("[[orchestrator.train.source]]\nenv.taskset = { idd = 'counting', highest = 3 }", id="an id"),
        pytest.param(
            "[[orchestrator.train.source]]\nenv.tasksets.id = 'counting'\nenv.taskset.highest = 3", id="table"
        ),
    ],
)
def test_a_typo_in_what_chooses_a_class_strands_no_other_key(judge, lines):
    found = judge(f"max_steps = 'x'\n[trainer]\n[orchestrator]\n{lines}\n").diagnostics
    assert [item.code for item in found] == ["bad-value", "unknown-key"] and "did you mean" in found[1].hint


@pytest.mark.slow
@pytest.mark.parametrize("option", ["", "--partial"])
def test_a_hint_comes_from_the_chosen_variant_although_that_breaks_a_rule(clone, run, write, option):
    clone.on_validation("assert self.trainer.optim.type != 'sgd', 'not here'")
    write("rl.toml", "[orchestrator]\n[trainer.optim]\ntype = 'sgd'\nmomentun = 0.5\n")
    assert "did you mean momentum?" in run(f"validate rl.toml --release ./prime-rl {option}").out
