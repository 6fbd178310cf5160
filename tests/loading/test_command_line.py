"""How files and flags merge."""

import shlex

import pytest

import prime_configs as pc
from prime_configs.core.paths import lookup

pytestmark = pytest.mark.filterwarnings("ignore::prime_configs.ConfigWarning")


def check(line, kind="trainer", *layers):
    return pc.check(pc.schema_for(kind), *layers, args=shlex.split(line))


def value_at(key, line, kind="trainer", *layers):
    report = check(line, kind, *layers)
    assert report.ok, report.diagnostics
    assert pc.loads(type(report.config), pc.dumps(report.config)) == report.config
    return lookup(report.config.model_dump(mode="json"), key)


@pytest.mark.parametrize(
    ("line", "key", "expected"),
    [
        ("--max-steps 12", "max_steps", 12),
        ("--max_steps=12", "max_steps", 12),
        ("max_steps=12", "max_steps", 12),
        ("--max-steps 1 --max-steps 2", "max_steps", 2),
        ("--optim.lr=3e-4", "optim.lr", 3e-4),
        ("--ckpt.resume-step -1", "ckpt.resume_step", -1),
        ("--model.name 2024", "model.name", "2024"),
        ("--model.name=@a=b", "model.name", "@a=b"),
        ("model.name='7'", "model.name", "7"),
        ("--tokenizer.chat-template=", "tokenizer.chat_template", ""),
        ("--wandb.name '[draft] run'", "wandb.name", "[draft] run"),
        ("--wandb.name null", "wandb.name", "null"),
        ("wandb.name=null", "wandb.name", None),
        ("--optim.max-norm None", "optim.max_norm", None),
        ("--model.fused-lm-head-token-chunk-size 64", "model.fused_lm_head_token_chunk_size", 64),
        ("--plain --max-steps 3 --no-wide", "max_steps", 3),
        # booleans
        ("--model.fp8", "model.fp8", True),
        ("--model.fp8 --no-model.fp8", "model.fp8", False),
        ("--model.fp8 YES", "model.fp8", True),
        ("--model.fp8=off", "model.fp8", False),
        ("--model.fp8 max_steps=2", "max_steps", 2),
        ("--no-ckpt.weights.save_sharded", "ckpt.weights.save_sharded", False),
        # sections
        ("--model.lora", "model.lora.rank", 16),
        ("--no-gc", "gc", None),
        ("--gc=None", "gc", None),
        ("--no-ckpt.weights", "ckpt.weights", None),
        ("--wandb.name a --no-wandb", "wandb", None),
        ("--wandb.name a --no-wandb --wandb", "wandb.name", None),
        ("""--wandb '{"name": "a"}'""", "wandb.name", "a"),
        ("--scheduler.min-lr 0.5 --scheduler.type linear", "scheduler.min_lr", 0.5),
        ("--optim", "optim.type", "adamw"),
        # lists
        ("--log.ranks-filter 2 -1 --max-steps 1", "log.ranks_filter", [2, -1]),
        ("--log.ranks-filter 1 --log.ranks-filter 2", "log.ranks_filter", [2]),
        ("--log.ranks-filter", "log.ranks_filter", []),
        ("--log.ranks-filter=[4,5]", "log.ranks_filter", [4, 5]),
        ("--log.ranks-filter.1 7", "log.ranks_filter", [0, 7]),
        ("--model.lora.target-modules q 1", "model.lora.target_modules", ["q", "1"]),
        ("model.lora.target_modules=[q,k]", "model.lora.target_modules", ["q", "k"]),
        ("--wandb.tags None", "wandb.tags", None),
    ],
)
def test_a_flag_is_read_by_its_keys_type(line, key, expected):
    assert value_at(key, line) == expected


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("stray", "bad-flag", "belongs to no flag"),
        ("run.toml", "bad-flag", "@ run.toml"),
        ("-max-steps", "bad-flag", "two plain dashes"),
        ("@", "bad-flag", "needs a file"),
        ("--", "bad-flag", "does not name a key"),
        ("--optim.lr --max-steps 5", "bad-flag", "optim.lr needs a value"),
        ("--output-dir", "bad-flag", "needs a value"),
        ("--no-optim.max-norm", "bad-flag", "--optim.max-norm None"),
        ("--no-model.fp8=true", "bad-flag", "takes no value"),
        ("--model", "bad-flag", "is a section"),
        ("--log.ranks-filter '[1,'", "bad-flag", "not a valid list"),
        ("--log.ranks-filter.5 1", "bad-flag", "has no entry 5"),
        ("--max-steps 1 --max-steps.x 2", "bad-flag", "has no keys"),
        ("--max-steps 1e3", "bad-value", "write 1000"),
        ("--log.ranks-filter 0 x", "bad-value", "log.ranks_filter.1"),
        ("--no-optim", "bad-value", "optim must be a table"),
        ("--optim.lrr 1 2", "unknown-key", "did you mean lr?"),
        ("@ absent.toml", "unreadable-file", "no such file"),
    ],
)
def test_a_bad_line_gives_one_error(line, code, words):
    (error,) = check(line).diagnostics
    assert (error.severity, error.code) == ("error", code)
    assert words in str(error)


def test_files_then_section_files_then_flags_wherever_they_stand(write):
    write("a.toml", "[model]\nseq_len = 1\ncp = 2\nname = 'a'\ndp_replicate = 4")
    write("b.json", '{"model": {"seq_len": 2, "cp": 4, "name": "b"}}')
    write("model.toml", "seq_len = 3\ncp = 8")
    model = value_at("model", "--model.seq-len 4 --model @ model.toml @ a.toml @b.json")
    assert [model[key] for key in ("seq_len", "cp", "name", "dp_replicate")] == [4, 8, "b", 4]


def test_layers_given_in_python_rank_below_the_command_line(write):
    write("a.toml", "max_steps = 2")
    assert value_at("max_steps", "@ a.toml", "trainer", {"max_steps": 1}) == 2
    assert value_at("max_steps", "", "trainer", "a.toml", {"max_steps": 1}) == 1


def test_two_files_for_one_section_merge(write):
    write("a.toml", "type = 'nccl'\nport = 1")
    write("b.toml", "timeout = 2")
    broadcast = value_at("weight_broadcast", "--weight-broadcast @ a.toml --weight_broadcast=@b.toml")
    assert (broadcast["port"], broadcast["timeout"]) == (1, 2)


def test_a_file_after_a_boolean_or_among_list_items_is_a_root_file(write):
    write("a.toml", "max_steps = 2")
    write("off.json", "false")
    assert value_at("max_steps", "--model.fp8 @ a.toml") == 2
    assert value_at("log.ranks_filter", "--log.ranks-filter 1 @ a.toml 3") == [1, 3]
    assert value_at("model.reshard_after_forward", "--model.reshard-after-forward @ off.json") is False


def test_a_whole_config_after_a_bare_section_flag_is_explained(write):
    write("run.toml", "max_steps = 2")
    assert "put the files before the flags" in [item.hint for item in check("--wandb @ run.toml").diagnostics]


@pytest.mark.parametrize(
    ("layers", "line", "expected"),
    [
        pytest.param([{"ckpt": {"interval": 5}}, {"ckpt": {}}], "", 5, id="an empty table changes nothing"),
        pytest.param(
            [{"ckpt": {"interval": 5}}, {"ckpt": "None"}, {"ckpt": {}}], "", None, id="None in between resets it"
        ),
        pytest.param([{"ckpt": {"interval": 5}}], "--no-ckpt --ckpt.keep-last 1", 5, id="a flag cancels another"),
        pytest.param([{"ckpt": {"interval": "often"}}], "--ckpt.interval 3", 3, id="a bad value is overridden"),
    ],
)
def test_tables_merge_and_only_the_result_is_validated(layers, line, expected):
    assert value_at("ckpt.interval", line, "trainer", *layers) == expected


def test_lists_are_replaced_whole_but_an_index_reaches_into_one():
    base = {"train": {"env": [{"id": "a", "max_retries": 9}, {"id": "b"}]}}
    replaced = value_at("train.env", "", "orchestrator", base, {"train": {"env": [{"id": "c"}]}})
    assert [(env["id"], env["max_retries"]) for env in replaced] == [("c", 3)]
    patched = value_at("train.env", "--train.env.0.id x train.env[2].id=y", "orchestrator", base)
    assert [(env["id"], env["max_retries"]) for env in patched] == [("x", 9), ("b", 3), ("y", 3)]
    assert value_at("filters.1.window", "--filters.1.window 7", "orchestrator") == 7


@pytest.mark.parametrize(
    ("line", "expected", "codes"),
    [
        ("--vllm-extra.max-num-seqs 8 --vllm-extra.x false", {"max_num_seqs": 8, "x": False}, []),
        ("--vllm-extra.switch", {"switch": True}, []),
        ("""--vllm-extra '{"a-b": 1}' --vllm-extra '{"c": {}}'""", {"a-b": 1, "c": {}}, []),
        ("--vllm-extra.switch --vllm-extra.x false", {"switch": True, "x": "false"}, ["stays-text"]),
        ("--vllm-extra.X-Y z", {"X_Y": "z"}, ["converted"]),
    ],
)
def test_open_tables_take_any_key(line, expected, codes):
    assert value_at("vllm_extra", line, "inference") == expected
    assert [item.code for item in check(line, "inference").diagnostics] == codes


@pytest.mark.parametrize("section", ["", "eval."])
@pytest.mark.parametrize(
    ("written", "flag"), [("group_size", "rollouts-per-example"), ("rollouts_per_example", "group-size")]
)
def test_a_flag_overrides_a_key_under_its_other_name_without_a_word(section, written, flag):
    base = {"eval": {written: 2, "env": [{"id": "a"}]}} if section else {written: 2}
    assert value_at(f"{section}group_size", f"--{section}{flag} 4", "orchestrator", base) == 4
    assert check(f"--{section}{flag} 4", "orchestrator", base).diagnostics == ()


def test_both_names_in_one_layer_of_an_optional_section_are_an_error():
    report = check("", "orchestrator", {"eval": {"group_size": 2, "rollouts_per_example": 4, "env": [{"id": "a"}]}})
    assert [item.code for item in report.diagnostics] == ["duplicate-key"]


def test_misuse_from_python_is_a_type_error():
    with pytest.raises(TypeError, match="list of words"):
        pc.load(pc.TrainerConfig, args="--max-steps 1")
    with pytest.raises(TypeError, match="path or a mapping"):
        pc.load(pc.TrainerConfig, 5)
    with pytest.raises(TypeError, match="BaseConfig"):
        pc.load(dict)
