"""The orchestrator of release 0.8: its sources, filters and algorithms."""

from releases.cases import NEW, bad, cases, ok, report_on, warns

FROZEN = '{name = "big", base_url = ["u"]}'
EVAL = 'eval.source = [{env.id = "e"}]'
HIERARCHY = 'algo = {type = "hierarchical_grpo", episode_agents = ["solver"]}'
FIRST = "train.source.0"
FOR_TRAINING = {"top_k": -1, "min_p": 0.0, "return_token_ids": True}


def sources(*entries):
    return f"train.source = [{', '.join(f'{{{entry}}}' for entry in entries)}]"


@cases(
    NEW,
    "a source inherits the group size and sampling",
    ok(
        "group_size = 4; train.sampling.temperature = 2",
        {
            f"{FIRST}.group_size": 4,
            f"{FIRST}.sampling.temperature": 2.0,
            f"{FIRST}.sampling.extra_body": FOR_TRAINING,
            f"{FIRST}.legacy.extra_env_kwargs": {},
        },
    ),
    bad("train.sampling.temperature = 2.1", "train.sampling.temperature"),
    ok("group_size = 4; " + sources('env.id = "a", group_size = 1'), {f"{FIRST}.group_size": 1}),
    "a source's group size has to fit the batch",
    warns(sources('env.id = "a", group_size = 3'), f"mismatch {FIRST}.group_size"),
    warns("max_inflight_episodes = 2; " + sources('env.id = "a", group_size = 4'), f"mismatch {FIRST}.group_size"),
    "names are unique, and agg is reserved",
    bad(sources('env.id = "a"', 'legacy.id = "a"'), "train.source.1.legacy.id"),
    bad(sources('env = {id = "a", taskset.id = "b"}', 'name = "a+b", env.id = "c"'), "train.source.1.name"),
    ok(sources('env.id = "me/a@1"', 'env.id = "me/a@2", ratio = 2', 'env.id = "all"')),
    bad(sources('env.taskset.id = "agg"'), f"{FIRST}.env.taskset.id"),
    "a source has no address",
    bad(sources('env.id = "a", serve.address = "tcp://h"'), f"{FIRST}.serve.address"),
    "limits are passed on to a legacy environment",
    ok(
        "seq_len = 9; " + sources('legacy.id = "a", env.agent = {timeout.rollout = 3, max_output_tokens = 5}'),
        {
            f"{FIRST}.legacy.extra_env_kwargs": {
                "timeout_seconds": 3.0,
                "max_total_completion_tokens": 5,
                "max_seq_len": 9,
            }
        },
    ),
    warns(
        sources('legacy = {id = "a", extra_env_kwargs.max_seq_len = 1}'),
        f"overwritten {FIRST}.legacy.extra_env_kwargs.max_seq_len",
    ),
    "a run needs a source",
    warns(sources(), "fails-at-launch train.source"),
    "each source needs a port",
    ok("env_server_base_port = 65535"),
    warns(f"env_server_base_port = 65535; {EVAL}", "out-of-range env_server_base_port"),
)
def test_training_sources_inherit_and_are_checked(case):
    case.verify("orchestrator")


@cases(
    NEW,
    "eval needs a source, which inherits from it",
    bad("eval = {}", "eval.source"),
    ok(
        'eval = {num_examples = 5, sampling.top_k = 3, source = [{legacy.id = "e", interval = 7}]}',
        {
            "eval.source.0.num_examples": 5,
            "eval.source.0.interval": 7,
            "eval.source.0.sampling.top_k": 3,
            "eval.source.0.sampling.extra_body": {},
            "eval.source.0.legacy.extra_env_kwargs": {},
        },
    ),
    "names are unique, and a ratio has no effect",
    bad('eval.source = [{env.id = "e"}, {env.id = "e"}]', "eval.source.1.env.id"),
    warns('eval.source = [{env.id = "e", ratio = 2}]', "no-effect eval.source.0.ratio"),
)
def test_evaluation_sources_inherit_and_are_checked(case):
    case.verify("orchestrator")


def test_evaluation_is_checked_before_a_benchmark_drops_it():
    assert not report_on("orchestrator", "0.8", "eval = {}; bench = true").ok


@cases(
    NEW,
    "by default, zero advantages are filtered after batching",
    ok("", {"pre_batch_filters.2.enforce": False, "post_batch_filters.2.enforce": True}),
    "each filter has a type of its own",
    bad('pre_batch_filters = [{type = "gibberish"}, {type = "gibberish"}]', "pre_batch_filters.1.type"),
    bad('post_batch_filters = [{type = "gibberish"}, {type = "gibberish"}]', "post_batch_filters.1.type"),
    "a list that enforces no zero-advantage filter gives a warning",
    warns('pre_batch_filters = [{type = "zero_advantage"}]', "surprising-default pre_batch_filters.0"),
    warns('post_batch_filters = [{type = "gibberish"}]', "surprising-default post_batch_filters"),
    ok('post_batch_filters = [{type = "gibberish"}]; pre_batch_filters = [{type = "zero_advantage", enforce = true}]'),
)
def test_filters_are_checked(case):
    case.verify("orchestrator")


@cases(
    NEW,
    "a source inherits the algorithm, unless it names its own",
    ok("algo.length_penalty = {}", {"algo.type": "grpo", f"{FIRST}.algo.length_penalty.type": "linear"}),
    ok(
        "algo.length_penalty = {}; " + sources('env.id = "a", algo.type = "grpo"'),
        {f"{FIRST}.algo.length_penalty": None},
    ),
    bad(sources('env.id = "a", algo = {}'), f"{FIRST}.algo"),
    "sft samples from a frozen model, and grpo does not",
    bad(f"algo.sampling.source = {FROZEN}", "algo.sampling.source"),
    bad('algo.type = "sft"', "algo.type"),
    ok(
        f'algo = {{type = "sft", sampling.source = {FROZEN}}}',
        {f"{FIRST}.sampling.extra_body": {}, "algo.sampling.source.extra_headers_from_state": {}},
    ),
    "a teacher needs an address",
    bad('algo = {type = "opd", teacher.name = "big"}', "algo.teacher.base_url"),
    ok('algo = {type = "opd", teacher = {name = "big", base_url = []}}'),
    ok('algo = {type = "opd", teacher = {name = "big", elastic.hostname = "h"}}'),
    bad('algo = {type = "opd", teacher = "policy"}', "algo.teacher"),
    "echo learns from some role, by default the tool",
    ok('algo.type = "echo"', {"algo.roles.tool.alpha": 0.1, "algo.roles.user": None}),
    bad('algo = {type = "echo", roles = {}}', "algo.roles.tool"),
    warns('algo = {type = "echo", roles.user = {}}', "surprising-default algo.roles", values={"algo.roles.tool": None}),
    ok('algo = {type = "echo", roles = {user = {}, tool = "None"}}'),
    "the decay is below one",
    bad('algo = {type = "rae", decay = 1}', "algo.decay"),
    "hierarchical grpo needs a proposer and a solver",
    bad(HIERARCHY, f"{FIRST}.env.taskset.id"),
    bad(f'{HIERARCHY}; seq_len = "long"', f"{FIRST}.env.taskset.id", "seq_len"),
    ok(f"{HIERARCHY}; " + sources('env = {id = "me/Proposer-Solver-v1@2", taskset.id = "math"}')),
)
def test_each_algorithm_has_its_needs(case):
    case.verify("orchestrator")
