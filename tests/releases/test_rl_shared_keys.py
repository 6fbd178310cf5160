"""The keys at the top of an `rl` config, and the agreement between its parts."""

from pathlib import Path

import pytest
from releases.cases import BOTH, NEW, OLD, bad, cases, ok, report_on, warns

from prime_configs import check, schema_for

BIG = "Qwen/Qwen3-8B"
SEES = "Qwen/Qwen3-VL-4B-Instruct"
SHARED_VISION = (
    f'model = {{name = "{SEES}", vlm = {{vision_encoder_attr = "v", language_model_attr = "l"}}}}; '
    'trainer.model = {impl = "custom", optimization_dtype = "bfloat16", reduce_dtype = "bfloat16"}'
)
TEMPLATE = 'orchestrator.renderer.name = "default"'


def in_parts(line):
    return f"trainer.{line}; orchestrator.{line}"


@cases(
    BOTH,
    "the model goes to each part that is there",
    ok(
        f'model.name = "{BIG}"; inference = {{}}',
        {"trainer.model.name": BIG, "orchestrator.tokenizer.name": BIG, "inference.model.name": BIG},
    ),
    ok(f'model.name = "{BIG}"', {"inference": None}),
    ok(f"{SHARED_VISION}; inference = {{}}", {"inference.model.vlm.vision_encoder_attr": "v"}),
    "lengths, folders, logs, checkpoints and W&B go to both parts",
    ok("seq_len = 9; max_steps = 7", {"trainer.model.seq_len": 9, "orchestrator.seq_len": 9, "trainer.max_steps": 7}),
    ok('output_dir = "o"', {"trainer.output_dir": "o", "orchestrator.output_dir": "o/run_default"}),
    ok('log.level = "debug"; trainer.log.json_logging = true', {"orchestrator.log.level": "debug"}),
    ok('ckpt = {output_dir = "c", keep_last = 2}', {"trainer.ckpt.output_dir": "c", "orchestrator.ckpt.keep_last": 2}),
    ok("wandb = {}", {"trainer.wandb.project": "prime-rl", "orchestrator.wandb.offline": False}),
    "the chat template goes to inference too",
    ok(f'{TEMPLATE}; tokenizer.chat_template = "t"; inference = {{}}', {"inference.model.chat_template": "t"}),
    ok(
        f"{TEMPLATE}; inference = {{}}; " + in_parts('tokenizer.chat_template = "t"'),
        {"inference.model.chat_template": "t", "tokenizer": None},
    ),
    "a part that switches a section off keeps it off",
    warns("ckpt.interval = 2; " + in_parts('ckpt = "None"'), "no-effect ckpt", values={"trainer.ckpt": None}),
    "a part cannot contradict a shared key",
    bad("max_steps = 1; trainer.max_steps = 2", "trainer.max_steps"),
    bad(
        'max_steps = 1; seq_len = 9; orchestrator = {max_steps = "None", seq_len = 8}',
        "orchestrator.max_steps",
        "orchestrator.seq_len",
    ),
    "a bad shared value is reported once",
    bad('seq_len = "None"', "seq_len"),
    bad('output_dir = "None"', "output_dir"),
    bad("ckpt.interval = 0", "ckpt.interval"),
)
def test_shared_keys_are_copied_into_the_parts(case):
    case.verify("rl")


@pytest.mark.parametrize("release", BOTH)
def test_shared_keys_do_not_create_the_parts(release):
    report = check(schema_for("rl", release), {"max_steps": 1, "ckpt": {}})
    assert sorted(diagnostic.path for diagnostic in report.diagnostics) == ["orchestrator", "trainer"]


@pytest.mark.parametrize("release", BOTH)
def test_a_true_null_is_unwritten_at_the_top_and_no_conflict_in_a_part(release):
    table = {"seq_len": None, "wandb": None, "ckpt": {"keep_last": 2}, "orchestrator": {}}
    config = schema_for("rl", release)(**table, trainer={"ckpt": {"keep_last": None}})
    assert (config.orchestrator.seq_len, config.trainer.wandb) == (2048, None)
    assert (config.trainer.ckpt.keep_last, config.orchestrator.ckpt.keep_last) == (None, 2)


@cases(
    OLD,
    "a key cannot be written at both levels, even with one value",
    bad("max_steps = 1; trainer.max_steps = 1", "trainer.max_steps"),
    bad(f'model.name = "{BIG}"; orchestrator.model.model.name = "{BIG}"', "orchestrator.model.model.name"),
    "the student's shorthands escape that check",
    ok(f'model.name = "{BIG}"; orchestrator.student.name = "{BIG}"'),
    warns(
        f'model.name = "{BIG}"; orchestrator.model.name = "x"',
        "dropped orchestrator.model.name",
        values={"orchestrator.student.model.name": BIG},
    ),
    warns(
        f'{SHARED_VISION}; orchestrator.model.vlm = {{vision_encoder_attr = "own", freeze_vision_encoder = false}}',
        "dropped orchestrator.model.vlm.vision_encoder_attr",
        values={"orchestrator.student.model.vlm.freeze_vision_encoder": False},
    ),
    "switching W&B off switches it on",
    warns('wandb = "None"', "reversed wandb", values={"wandb": None, "trainer.wandb.project": "prime-rl"}),
    "an unshared run has a name for each part",
    ok('wandb.name = "n"', {"trainer.wandb.name": "n"}),
    ok('wandb = {name = "n", shared = false}', {"trainer.wandb.name": "n-trainer"}),
    warns('wandb = {name = "n", shared = "false"}', "stays-text wandb.shared", values={"trainer.wandb.name": "n"}),
    warns('wandb = {name = "None", shared = false}', "converted wandb.name"),
    "a shared run cannot be offline",
    bad("wandb.offline = true", "wandb.offline"),
    ok("wandb = {offline = true, shared = false}", {"trainer.wandb.offline": True}),
    warns("wandb = {}; trainer.wandb.offline = true", "mismatch trainer.wandb.offline"),
    "the transports should agree",
    warns('trainer.rollout_transport.type = "zmq"', "mismatch trainer.rollout_transport.type"),
)
def test_copying_in_the_old_release(case):
    case.verify("rl")


@cases(
    NEW,
    "a part may repeat a shared value exactly",
    ok("max_steps = 1; trainer.max_steps = 1"),
    ok('output_dir = "o"; orchestrator.output_dir = "o/run_default"'),
    bad('output_dir = "o"; trainer.output_dir = "o/"', "trainer.output_dir"),
    "W&B can be switched off, and not be offline",
    ok('wandb = "None"', {"trainer.wandb": None}),
    ok('wandb.name = "n"; trainer.wandb.offline = true', {"orchestrator.wandb.name": "n"}),
    bad("wandb.offline = true", "wandb.offline"),
    "monitors, logs and SLURM are copied, but variables are not",
    ok("file_monitor = {}", {"orchestrator.file_monitor.filename": "metrics.jsonl"}),
    ok('log.level = "debug"; inference = {}', {"inference.log.level": "debug"}),
    ok('env_vars.A = "1"', {"trainer.env_vars": {}}),
    ok('slurm.partition = "p"; inference = {}', {"inference.slurm.partition": "p"}),
    bad('slurm = {}; inference.slurm.partition = "cluster"', "inference.slurm"),
    warns('slurm.project_dir = "~"; inference = {}', "fails-at-launch slurm.project_dir"),
    "the transport is the same in both parts",
    ok("rollout_transport.port = 1", {"rollout_transport.type": "zmq", "orchestrator.rollout_transport.port": 1}),
    ok("rollout_transport.port = 1; trainer.rollout_transport.port = 1"),
    bad("rollout_transport.port = 1; " + in_parts("rollout_transport.port = 1"), "rollout_transport"),
    bad('rollout_transport = {}; trainer.rollout_transport.type = "zmq"', "trainer.rollout_transport"),
    bad('rollout_transport = "None"', "rollout_transport"),
    bad('trainer.rollout_transport.type = "filesystem"', "trainer.rollout_transport.type"),
    warns(
        "trainer.rollout_transport.port = 1",
        "mismatch trainer.rollout_transport.port",
        values={"rollout_transport.port": 1},
    ),
)
def test_copying_in_the_new_release(case):
    case.verify("rl")


def test_a_path_object_agrees_with_its_text():
    config = schema_for("rl", "0.8")(output_dir=Path("o"), trainer={"output_dir": "o"}, orchestrator={})
    assert config.orchestrator.output_dir == Path("o/run_default")


def test_a_flags_number_is_compared_as_a_number():
    assert report_on("rl", "0.8", "", "--max-steps", "7", "--trainer.max-steps", "7").ok
    assert report_on("rl", "0.8", "trainer.max_steps = 7", "--max-steps", "7").ok
    assert not report_on("rl", "0.8", "trainer.max_steps = 8", "--max-steps", "7").ok


@cases(
    BOTH,
    "the orchestrator's folder lies in the trainer's",
    bad('orchestrator.output_dir = "elsewhere/run"', "orchestrator.output_dir"),
    ok('orchestrator.output_dir = "outputs/run"'),
    warns('trainer.output_dir = "o"; orchestrator.output_dir = "o/run"', "mismatch trainer.output_dir"),
    "on the model",
    bad('trainer.model.name = "x"', "trainer.model.name"),
    ok('trainer.model.name = "Jackmin108/x"'),
    ok('trainer.model.name = "x"; inference = {}'),
    bad('inference.model.name = "Jackmin108/x"', "inference.model.name"),
    warns(f'orchestrator.model.name = "{BIG}"; inference.model.name = "{BIG}"', "mismatch orchestrator.model.name"),
    "on the chat template",
    bad('trainer.tokenizer.chat_template = "t"', "trainer.tokenizer.chat_template"),
    bad('inference.model.chat_template = "t"', "inference.model.chat_template"),
    "on steps and lengths",
    bad("trainer.max_steps = 1", "trainer.max_steps"),
    bad("orchestrator.seq_len = 2049", "orchestrator.seq_len"),
    ok("orchestrator.seq_len = 2048"),
    "on checkpoints",
    bad("trainer.ckpt = {}", "trainer.ckpt"),
    bad("ckpt = {}; trainer.ckpt.interval = 1", "trainer.ckpt.interval"),
    ok("ckpt = {}; trainer.ckpt.keep_last = 1"),
    warns(in_parts("ckpt.resume_step = -1"), "mismatch trainer.ckpt.resume_step"),
    ok("ckpt.resume_step = -1"),
    "on W&B",
    bad("orchestrator.wandb = {}", "orchestrator.wandb"),
    bad('wandb = {}; trainer.wandb.project = "p"', "trainer.wandb.project"),
    "each disagreement is reported",
    bad("trainer.max_steps = 1; orchestrator.seq_len = 4096", "trainer.max_steps", "orchestrator.seq_len"),
    "the server's context should hold a sequence",
    warns("inference.model.max_model_len = 2047", "mismatch inference.model.max_model_len"),
    ok("inference.model.max_model_len = 2048"),
    "a key that the run ignores gives a warning",
    warns("inference.dry_run = true", "no-effect inference.dry_run"),
    warns("inference.slurm = {}", "no-effect inference.slurm"),
    warns("orchestrator.optim.lr = 1", "no-effect orchestrator.optim.lr"),
    ok("orchestrator.optim.lr = 1; trainer.max_concurrent_runs = 2; trainer.model.optim_cpu_offload = false"),
)
def test_the_parts_have_to_agree(case):
    case.verify("rl")


@cases(
    OLD,
    "a None is lost if its key has another default",
    warns('orchestrator.advantage = "None"', "lost-at-launch orchestrator.advantage"),
    warns('trainer.optim.max_norm = "None"', "lost-at-launch trainer.optim.max_norm"),
    ok('trainer.optim.max_norm = "None"; trainer.model = {ep = 2, ep_comm_backend = "deepep"}'),
    ok('orchestrator.renderer = "None"; trainer.ckpt = "None"; inference = {}'),
    "a None is lost if its key would inherit or be derived",
    warns(
        'orchestrator.train = {sampling.seed = 1, env = [{id = "a", sampling.seed = "None"}]}',
        "lost-at-launch orchestrator.train.env.0.sampling.seed",
    ),
    ok('orchestrator.train.env = [{id = "a", sampling.seed = "None"}]'),
    warns('inference.model.tool_call_parser = "None"', "lost-at-launch inference.model.tool_call_parser"),
    ok('inference.model.reasoning_parser = "None"'),
    ok('bench = true; wandb = {}; orchestrator.wandb.log_extras = "None"'),
    "a local model has no parser to find",
    ok('model.name = "/mine"; orchestrator.renderer = "None"; inference = {}'),
    warns(
        'model.name = "/mine"; orchestrator.renderer = "None"; inference.model.tool_call_parser = "auto"',
        "surprising-default model.name",
    ),
    ok('model.name = "/mine"; orchestrator.renderer.name = "qwen3"; inference = {}'),
)
def test_what_the_old_launcher_loses(case):
    case.verify("rl")
