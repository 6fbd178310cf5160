"""Supervised fine-tuning."""

from releases.cases import BOTH, NEW, OLD, VLM, bad, cases, ok, warns

NODES = 'slurm = {}; deployment.type = "multi_node"'
BFLOAT16 = 'model.optimization_dtype = "bfloat16"; model.reduce_dtype = "bfloat16"'
VISION = f'model.name = "Qwen/Qwen3.5-4B"; model.impl = "custom"; model.vlm = {VLM}'


@cases(
    BOTH,
    "micro-batches divide the batch",
    bad("data = {batch_size = 6, micro_batch_size = 4}", "data.micro_batch_size"),
    ok("data = {batch_size = 8, micro_batch_size = 4}"),
    bad("val.data.micro_batch_size = 3", "val.data.micro_batch_size"),
    "validation needs real data",
    bad("val = {}", "val.data"),
    bad('val.data.type = "fake"', "val.data.type"),
    "subsets, splits and probabilities go together",
    bad('data = {subsets = ["a"], splits = []}', "data.subsets"),
    ok('data = {subsets = ["a", "b"], splits = ["x", "y"], probabilities = [0.3, 0.7]}'),
    warns('data = {subsets = ["a", "b"], probabilities = [1, 1]}', "out-of-range data.probabilities"),
    warns('data = {splits = ["a", "b"], probabilities = [-1, 2]}', "out-of-range data.probabilities"),
    warns("data.probabilities = [1]", "no-effect data.probabilities"),
    "context parallelism divides each sequence",
    bad("model.cp = 3", "model.cp"),
    bad(
        "model.cp = 2; val.data = {seq_len = 7, micro_batch_size = 2}", "val.data.seq_len", "val.data.micro_batch_size"
    ),
    warns("model.cp = 2; data.seq_len = 6", "fails-at-launch data.seq_len"),
    ok("model.cp = 2; data.seq_len = 8"),
    "validation should name its own dataset",
    warns('data.name = "mine"; val.data = {}', "surprising-default val.data"),
    ok('data.name = "mine"; val.data.name = "held-out"'),
    "the length is the data's, not the model's",
    warns("model.seq_len = 4096", "no-effect model.seq_len"),
    ok("model.seq_len = 4096; data.seq_len = 4096"),
)
def test_the_data_has_to_fit_the_batch_and_the_model(case):
    case.verify("sft")


@cases(
    BOTH,
    "the GPUs have to fit one node",
    bad("deployment.num_gpus = 9", "deployment.num_gpus"),
    ok("deployment.num_gpus = 8"),
    warns("deployment.num_gpus = 0", "out-of-range deployment.num_gpus"),
    "several nodes need SLURM, and ignore num_gpus",
    bad('deployment.type = "multi_node"', "deployment.type"),
    ok(NODES, {"model.dp_replicate": 1}),
    warns(f'{NODES}; deployment.num_gpus = "any"', "dropped deployment.num_gpus"),
    "FSDP groups divide the nodes",
    ok(f"{NODES}; deployment.num_nodes = 6; deployment.nodes_per_fsdp_group = 2", {"model.dp_replicate": 3}),
    bad(f"{NODES}; deployment.nodes_per_fsdp_group = 3", "deployment.nodes_per_fsdp_group"),
    bad(f"{NODES}; deployment.nodes_per_fsdp_group = 0", "deployment.nodes_per_fsdp_group"),
    warns(f"{NODES}; deployment.nodes_per_fsdp_group = -1", "out-of-range deployment.nodes_per_fsdp_group"),
    warns(f"{NODES}; deployment.nodes_per_fsdp_group = 1; model.dp_replicate = 4", "overwritten model.dp_replicate"),
)
def test_the_deployment_has_to_fit_the_nodes(case):
    case.verify("sft")


@cases(
    BOTH,
    "checks come before its changes",
    bad('bench = {}; trace_path = "t"', "trace_path"),
    bad("bench = {}; ckpt.weights.save_adapter_separately = true", "ckpt.weights.save_adapter_separately"),
    "the data stays real",
    ok("bench = {}", {"data.type": "sft"}),
)
def test_a_benchmark_satisfies_no_check_and_keeps_the_data(case):
    case.verify("sft")


@cases(
    OLD,
    "stacking needs a multiple of 256, and no context parallelism",
    bad('data.pack_function = "stack"', "data.pack_function"),
    ok('data = {pack_function = "stack", seq_len = 256}'),
    bad('model.cp = 2; val.data = {pack_function = "stack", seq_len = 256}', "val.data.pack_function"),
    "a vision model takes no renderer, and wants bfloat16",
    bad(f'{VISION}; {BFLOAT16}; renderer.name = "auto"', "renderer"),
    ok(f"{VISION}; {BFLOAT16}", {"renderer": None}),
    warns(VISION, "mismatch model.vlm"),
    "any model may have a renderer, which should be its own",
    ok('model.name = "mine"; renderer.name = "auto"'),
    warns('renderer.name = "glm-5"', "mismatch renderer.name"),
    "the fused head is switched off",
    bad("model.fused_lm_head_token_chunk_size = 64", "model.fused_lm_head_token_chunk_size"),
    warns(
        'model.fused_lm_head_token_chunk_size = "auto"',
        "overwritten model.fused_lm_head_token_chunk_size",
        values={"model.fused_lm_head_token_chunk_size": "disabled"},
    ),
)
def test_packing_and_vision_in_the_old_release(case):
    case.verify("sft")


@cases(
    NEW,
    "real data needs a renderer for the model",
    bad('model.name = "mine"', "model.name"),
    ok('model.name = "mine"; renderer.name = "qwen3"'),
    ok('model.name = "mine"; tokenizer.name = "Qwen/Qwen3-8B"'),
    ok('model.name = "mine"; data.type = "fake"'),
    bad('model.name = "mine"; data.type = "fake"; val.data = {}', "model.name"),
    bad('renderer.name = "default"', "renderer.name"),
    ok('renderer.name = "default"; data.type = "fake"'),
    bad('renderer = "None"', "renderer"),
    "a vision model needs bfloat16, and micro-batches of one",
    bad(VISION, "model.vlm"),
    ok(f"{VISION}; {BFLOAT16}"),
    bad(f"{VISION}; {BFLOAT16}; val.data.micro_batch_size = 2", "val.data.micro_batch_size"),
)
def test_renderers_and_vision_in_the_new_release(case):
    case.verify("sft")
