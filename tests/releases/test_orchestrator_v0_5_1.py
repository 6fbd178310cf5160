"""The orchestrator and the env server of release 0.5.1."""

from releases.cases import OLD, VLM, bad, cases, ok, warns

TEACHER = 'teacher = {model.name = "big", client.base_url = ["u"]}'
SFT = f'training_mode = "sft"; {TEACHER}'
EVAL = 'eval.env = [{id = "e"}]'
NAME = "student.model.name"
TOKENS = "train.sampling.max_completion_tokens"


@cases(
    OLD,
    "model and the student's flat keys stand for student.model",
    ok('model.name = "Qwen/Qwen3-8B"', {NAME: "Qwen/Qwen3-8B"}),
    ok("student.lora.rank = 4; student.model.trust_remote_code = true", {"student.model.lora.rank": 4}),
    warns(
        'student.name = "Qwen/Qwen3-8B"; student.model.name = "x"',
        "dropped student.model.name",
        values={NAME: "Qwen/Qwen3-8B"},
    ),
    warns(
        'model.name = "Qwen/Qwen3-8B"; student.client.timeout = 7', "dropped model", values={NAME: "Qwen/Qwen3-0.6B"}
    ),
    bad('model = "Qwen/Qwen3-8B"', "model"),
    bad('student = {name = "x", model = 1}', "student.model"),
    "client merges into student.client",
    warns(
        "client.timeout = 1; student.client = {timeout = 2, dp_rank_count = 3}",
        "dropped student.client.timeout",
        values={"student.client.timeout": 1, "student.client.dp_rank_count": 3},
    ),
    warns('client = "http://host"', "dropped client"),
    bad("client.timeout = 1; student.client = 1", "student.client"),
    "teacher_model stands for teacher, which has no flat keys",
    ok('training_mode = "opd"; teacher_model = {model.name = "t", client.base_url = []}', {"teacher.model.name": "t"}),
    bad('training_mode = "opd"; teacher.name = "t"', "teacher.name"),
    "env and sampling moved under train",
    warns('env = [{id = "a"}]', "deprecated env", values={"train.env.0.id": "a"}),
    warns('env = 1; train.env = [{id = "b"}]', "dropped env", values={"train.env.0.id": "b"}),
    warns("sampling.temperature = 0", "deprecated sampling", values={"train.sampling.temperature": 0.0}),
    warns("sampling.seed = 1; train.sampling.min_tokens = 1", "dropped sampling", values={"train.sampling.seed": None}),
    "max_tokens stands for max_completion_tokens",
    warns("train.sampling.max_tokens = 1", "deprecated train.sampling.max_tokens", values={TOKENS: 1}),
    warns(
        "train.sampling = {max_tokens = 1, max_completion_tokens = 2}",
        "dropped train.sampling.max_tokens",
        values={TOKENS: 2},
    ),
    bad("sampling = {max_tokens = 1, max_completion_tokens = 2}", "sampling.max_tokens"),
    "rollouts_per_example stands for group_size",
    warns("group_size = 2; rollouts_per_example = 4", "dropped group_size", values={"group_size": 4}),
    bad(f"{EVAL}; eval.group_size = 2; eval.rollouts_per_example = 2", "eval.rollouts_per_example"),
    "aliases are read, but not beside their keys",
    ok(f"{EVAL}; eval.skip_eval_on_restart = false", {"eval.skip_eval_on_resume": False}),
    ok('eval.env = [{id = "e", rollouts_per_example = 2}]', {"eval.env.0.group_size": 2}),
    bad('train.env = [{id = "a", timeout = 1, timeout_seconds = 1}]', "train.env.0.timeout_seconds"),
)
def test_shorthands_and_old_names_are_read(case):
    case.verify("orchestrator")


@cases(
    OLD,
    "distillation has a teacher, and nothing else does",
    bad(TEACHER, "teacher"),
    bad('training_mode = "opd"', "training_mode"),
    "sft uses no renderer",
    ok(SFT, {"renderer": None, "train.env.0.sampling.extra_body": {}, "teacher.client.extra_headers_from_state": {}}),
    ok(f'{SFT}; model.name = "unknown"'),
    warns(f'{SFT}; renderer.name = "qwen3"', "dropped renderer"),
    bad(f"{SFT}; pool_size = 2", "pool_size"),
    bad(f"{SFT}; model.vlm = {VLM}", "model.vlm"),
    "a pool and a vision model need a renderer",
    bad('renderer = "None"; pool_size = 2', "pool_size"),
    ok("pool_size = 2"),
    bad(f'renderer = "None"; model.vlm = {VLM}', "model.vlm"),
    ok('renderer = "None"; model.name = "unknown"; tokenizer.chat_template = "t"', {"renderer": None}),
    "a teacher left at its defaults gives a warning",
    warns('training_mode = "opd"; teacher.model.name = "big"', "surprising-default teacher"),
    warns('training_mode = "opd"; teacher.client.elastic.hostname = "h"', "surprising-default teacher"),
)
def test_each_training_mode_has_its_needs(case):
    case.verify("orchestrator")


@cases(
    OLD,
    "an environment inherits from train",
    ok("train = {max_retries = 1, num_workers = 5}", {"train.env.0.max_retries": 1, "train.env.0.num_workers": 5}),
    ok('train = {num_workers = 5, env = [{id = "a", num_workers = "auto"}]}', {"train.env.0.num_workers": 1}),
    "there is a worker for each 256 rollouts",
    ok("batch_size = 256", {"train.env.0.num_workers": 1, "train.num_workers": "auto"}),
    ok("batch_size = 257", {"train.env.0.num_workers": 2}),
    "sampling is inherited key by key, but extra_body whole",
    ok(
        'train.sampling = {seed = 1, temperature = 2}; train.env = [{id = "a", sampling.seed = "None"}]',
        {"train.env.0.sampling.seed": None, "train.env.0.sampling.temperature": 2.0},
    ),
    ok(
        "train.sampling.extra_body.top_k = 5",
        {
            "train.env.0.sampling.extra_body": {"top_k": 5, "min_p": 0.0, "return_token_ids": True},
            "train.sampling.extra_body": {"top_k": 5},
        },
    ),
    warns(
        'train.sampling.extra_body.a = 1; train.env = [{id = "a", sampling.extra_body.b = 1}]',
        "dropped train.env.0.sampling.extra_body",
    ),
    "limits are passed on to the environment",
    ok(
        'seq_len = 9; train.env = [{id = "a", timeout_seconds = 3}]',
        {"train.env.0.extra_env_kwargs": {"max_total_completion_tokens": -1, "timeout_seconds": 3.0, "max_seq_len": 9}},
    ),
    warns(
        'train.env = [{id = "a", extra_env_kwargs.max_total_completion_tokens = 5}]',
        "overwritten train.env.0.extra_env_kwargs.max_total_completion_tokens",
    ),
    "names are unique, and all is reserved",
    bad('train.env = [{id = "all@1"}]', "train.env.0.id"),
    ok('train.env = [{id = "all", name = "every"}]'),
    bad('train.env = [{id = "a@1"}, {id = "a@2"}]', "train.env.1.id"),
    ok('train.env = [{id = "me/a"}, {id = "a"}]'),
    "ratios are given for all environments or for none",
    bad('train.env = [{id = "a", ratio = 1}, {id = "b"}]', "train.env.0.ratio"),
    ok('train.env = [{id = "a", ratio = 1}, {id = "b", ratio = 2}]'),
    "a setting that spoils the run gives a warning",
    warns('train.env = [{name = "math"}]', "surprising-default train.env.0"),
    warns('train.env = [{address = "tcp://h", num_workers = 2}]', "no-effect train.env.0.num_workers"),
    warns("train.env = []", "fails-at-launch train.env"),
    warns("train.num_workers = 0", "out-of-range train.num_workers"),
)
def test_training_environments_inherit_and_are_checked(case):
    case.verify("orchestrator")


@cases(
    OLD,
    "an environment inherits from eval, not from train",
    ok(
        f"{EVAL}; group_size = 4; train.sampling.seed = 1; eval.interval = 5; eval.sampling.top_p = 1",
        {
            "eval.env.0.group_size": 1,
            "eval.env.0.interval": 5,
            "eval.env.0.num_workers": 4,
            "eval.env.0.sampling.seed": None,
            "eval.env.0.sampling.top_p": 1.0,
            "eval.env.0.extra_env_kwargs": {"max_total_completion_tokens": -1},
        },
    ),
    "workers follow the number of rollouts, unless they are written",
    ok(f"{EVAL}; eval.num_examples = 129; eval.group_size = 2", {"eval.env.0.num_workers": 2}),
    ok(f"{EVAL}; eval.num_examples = 0", {"eval.env.0.num_workers": 1}),
    ok(f"{EVAL}; eval.num_workers = 7", {"eval.env.0.num_workers": 7}),
    "names are unique",
    bad('eval.env = [{id = "a"}, {id = "b", name = "a"}]', "eval.env.1.name"),
    "a setting that spoils the evaluation gives a warning",
    warns("eval = {}", "surprising-default eval"),
    warns("eval.env = []", "surprising-default eval"),
    warns('eval.env = [{id = "e", ratio = 1}]', "no-effect eval.env.0.ratio"),
    warns(f"{EVAL}; eval.sampling.top_p = 1.5", "out-of-range eval.sampling.top_p"),
    "a benchmark does not evaluate",
    warns(f"{EVAL}; bench = true", "dropped eval", values={"eval": None}),
)
def test_evaluation_environments_inherit_and_are_checked(case):
    case.verify("orchestrator")


@cases(
    OLD,
    "easy lies above hard",
    bad("buffer = {easy_threshold = 0.5, hard_threshold = 0.5}", "buffer.easy_threshold"),
    ok("buffer = {easy_threshold = 0.6, hard_threshold = 0.5}"),
    "hash keys and a length penalty cannot be empty",
    bad("buffer.hash_keys = []", "buffer.hash_keys"),
    bad("advantage.length_penalty = {}", "advantage.length_penalty"),
    "each filter has a type of its own",
    bad('filters = [{type = "zero_advantage"}, {type = "zero_advantage"}]', "filters.1.type"),
    bad("filters = [{enforce = true}]", "filters.0"),
    "leaving out the zero-advantage filter gives a warning, unless none is wanted",
    warns('filters = [{type = "gibberish"}]', "surprising-default filters"),
    ok('filters = [{type = "zero_advantage", enforce = false}]'),
    ok("filters = []"),
    "the seed has no effect",
    warns("seed = 1", "no-effect seed"),
)
def test_rewards_and_filters_are_checked(case):
    case.verify("orchestrator")


@cases(
    OLD,
    "the environment has its defaults",
    ok("", {"env.num_workers": 1, "env.extra_env_kwargs": {"max_total_completion_tokens": -1}}),
    ok('env = {id = "a", num_workers = 3}', {"env.num_workers": 3}),
    "timeout_seconds wins over timeout",
    warns('env = {id = "a", timeout = 1, timeout_seconds = 2}', "dropped env.timeout", values={"env.timeout": 2.0}),
    "a ratio has no effect, and all is reserved",
    warns('env = {id = "a", ratio = 1}', "no-effect env.ratio"),
    bad('env.id = "all"', "env.id"),
)
def test_the_env_server_checks_its_environment(case):
    case.verify("env-server")
