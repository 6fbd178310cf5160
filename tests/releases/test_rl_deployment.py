"""How an `rl` config's GPUs and nodes are checked and shared out."""

import pytest
from releases.cases import BOTH, NEW, OLD, bad, cases, ok, report_on, warns

DP, TP, SERVERS = "inference.parallel.dp", "inference.parallel.tp", "inference.api_server_count"
LOCAL = "inference.data_parallel_size_local"
WORKERS = "orchestrator.num_train_workers"
WORLD_SIZE = "trainer.weight_broadcast.inference_world_size"
ROLES = "orchestrator.inference_metrics_roles"
INFER_NODES = "deployment.num_infer_nodes"

FILES, NCCL = 'weight_broadcast.type = "filesystem"', 'weight_broadcast.type = "nccl"'
NODES = 'slurm = {}; deployment.type = "multi_node"; deployment.num_train_nodes = 4'
TWO = f"{NODES}; {INFER_NODES} = 2; inference.seed = 0"
EXPERTS = f"{TWO}; inference.enable_expert_parallel = true"
SPLIT = 'inference.deployment.type = "disaggregated"'


@cases(
    BOTH,
    "both roles have to fit the node",
    bad("deployment = {num_train_gpus = 4, num_infer_gpus = 5}", "deployment.num_train_gpus"),
    ok("deployment = {num_train_gpus = 4, num_infer_gpus = 4}", {WORKERS: 4}),
    "train workers follow the GPUs and cp",
    ok("deployment.num_train_gpus = 5; trainer.model.cp = 2", {WORKERS: 2}),
    ok(f"{WORKERS} = 3", {WORKERS: 3}),
    warns(f"deployment.num_train_gpus = 2; {WORKERS} = 3", f"overwritten {WORKERS}"),
    bad("deployment.num_train_gpus = 2; trainer.model.cp = 0", "trainer.model.cp"),
    warns("deployment.num_train_gpus = 2; trainer.model.cp = 4", "fails-at-launch trainer.model.cp"),
    warns("deployment.num_train_gpus = 0", "out-of-range deployment.num_train_gpus"),
    "inference's dp follows its GPUs and tp",
    ok(f"{FILES}; deployment.num_infer_gpus = 6; {TP} = 2", {DP: 3, SERVERS: 3}),
    ok("deployment.num_infer_gpus = 4; trainer.model.lora = {}; inference = {}", {DP: 4, SERVERS: 1}),
    bad(f"{FILES}; deployment.num_infer_gpus = 3; {TP} = 2", TP),
    bad(f"{FILES}; {TP} = 0", TP),
    warns(f"{FILES}; {DP} = 4", f"overwritten {DP}", values={DP: 1, SERVERS: 4}),
    warns(f"{FILES}; deployment.num_infer_gpus = 0; inference = {{}}", "fails-at-launch deployment.num_infer_gpus"),
    "the client has to use the server's port",
    warns("inference.server.port = 9000", "mismatch inference.server.port"),
    ok('inference.server.port = 9000; orchestrator.model.client.base_url = ["u"]'),
    ok('inference.server.host = "0.0.0.0"'),
)
def test_the_gpus_of_one_node_are_shared_out(case):
    case.verify("rl")


@cases(
    BOTH,
    "node counts need the multi-node type, and that needs SLURM",
    bad("deployment.num_train_nodes = 1", "deployment.num_train_nodes"),
    bad(
        'deployment = {type = "multi_node", num_train_nodes = 1, num_infer_nodes = 1}; inference = {}',
        "deployment.type",
    ),
    "inference nodes go with an inference section, or else fake data",
    bad(f"{NODES}; {INFER_NODES} = 1", INFER_NODES),
    bad(f"{NODES}; {INFER_NODES} = 0; inference = {{}}", INFER_NODES),
    bad(f"{NODES}; {INFER_NODES} = 0", INFER_NODES),
    ok(f"{NODES}; {INFER_NODES} = 0; trainer.data.fake = {{}}"),
    ok(f"{NODES}; {INFER_NODES} = 0; bench = true"),
    "FSDP groups divide the training nodes",
    ok(
        f"{TWO}; trainer.model.cp = 2; deployment.nodes_per_fsdp_group = 2",
        {WORKERS: 32, "trainer.model.dp_replicate": 2},
    ),
    bad(f"{TWO}; deployment.nodes_per_fsdp_group = 3", "deployment.nodes_per_fsdp_group"),
    "tp divides each node into ranks",
    ok(f"{TWO}; {TP} = 3", {DP: 2, LOCAL: 2, SERVERS: 2}),
    ok(f"{TWO}; {TP} = 8", {DP: 1, LOCAL: None, SERVERS: 1}),
    bad(f"{TWO}; {FILES}; {TP} = 0", TP),
    "the broadcast reaches every replica",
    ok(
        f"{TWO}; {NCCL}; deployment.num_infer_replicas = 3",
        {WORLD_SIZE: 48, "trainer.weight_broadcast.host": "0.0.0.0", "orchestrator.weight_broadcast.host": "localhost"},
    ),
    "expert parallelism has to fill the nodes",
    ok(f"{EXPERTS}; {TP} = 2; {DP} = 8", {DP: 8, LOCAL: 4, SERVERS: 4}),
    ok(f"{EXPERTS}; {FILES}; {DP} = 16; {SERVERS} = 3", {SERVERS: 3}),
    bad(f"{EXPERTS}; {TP} = 3", TP),
    bad(f"{EXPERTS}; {DP} = 8", DP),
    bad(f"{EXPERTS}; {DP} = 16; {LOCAL} = 4", LOCAL),
    "split serving gives each node a role",
    ok(f"{TWO}; {NCCL}; {SPLIT}; {TP} = 8", {ROLES: ["prefill", "decode"], WORLD_SIZE: 16}),
    ok(f'{TWO}; {SPLIT}; {ROLES} = "None"', {ROLES: None}),
    bad(f"{NODES}; {SPLIT}; {INFER_NODES} = 3", INFER_NODES),
    bad(f"{TWO}; {SPLIT}; deployment.num_infer_replicas = 1_000_000", "deployment.num_infer_replicas"),
    warns(f"{TWO}; {SPLIT}; deployment.gpus_per_node = 4", "mismatch deployment.gpus_per_node"),
)
def test_several_nodes_are_shared_out(case):
    case.verify("rl")


CLIENT = "orchestrator.student.client"
SFT = 'orchestrator.training_mode = "sft"; orchestrator.teacher = {model.name = "t", client.base_url = ["u"]}'


@cases(
    OLD,
    "the client knows the number of ranks, unless that is written",
    ok("deployment.num_infer_gpus = 4; inference = {}", {f"{CLIENT}.dp_rank_count": 4}),
    ok(f"{EXPERTS}; {DP} = 16", {f"{CLIENT}.dp_rank_count": 8}),
    ok(f"deployment.num_infer_gpus = 4; inference = {{}}; {CLIENT}.dp_rank_count = 1", {f"{CLIENT}.dp_rank_count": 1}),
    "sft takes the server's address",
    ok(f'{SFT}; inference.server = {{host = "", port = 1}}', {f"{CLIENT}.base_url": ["http://localhost:1/v1"]}),
    "roles repeat for each replica",
    ok(f"{TWO}; {SPLIT}; deployment.num_infer_replicas = 2", {ROLES: ["prefill", "decode"] * 2}),
    "the broadcast's world size can miss the GPUs",
    ok(f"{NODES}; {NCCL}; {INFER_NODES} = 0; bench = true", {WORLD_SIZE: 0}),
    warns(f"{TWO}; {NCCL}; {DP} = 16", f"mismatch {DP}", values={WORLD_SIZE: 32}),
    warns(
        f"{TWO}; trainer.{NCCL}; orchestrator.{NCCL}; inference.{NCCL}",
        "mismatch trainer.weight_broadcast.type",
        values={WORLD_SIZE: 1},
    ),
    "the nodes are counted at the top, not under inference",
    bad(NODES, INFER_NODES),
    bad(f'{TWO}; inference.deployment.type = "multi_node"', "inference.deployment.type"),
    warns(f"{SPLIT}; deployment = {{gpus_per_node = 9, num_infer_gpus = 8}}", "mismatch inference.deployment.type"),
    "one node under SLURM needs a template",
    warns("slurm = {}", "fails-at-launch slurm"),
    ok('slurm.template_path = "own.j2"'),
)
def test_deployments_in_the_old_release(case):
    case.verify("rl")


POLICY = "orchestrator.model.client"
SPANS = 'inference.deployment = {type = "multi_node", num_nodes = 3}'
IMITATES = 'orchestrator.algo = {type = "sft", sampling.source = {name = "t", base_url = ["u"]}}'
MOONCAKE = 'inference.kv_cache_offload = {type = "mooncake", cpu.num_bytes = 1}'


@cases(
    NEW,
    "inference nodes follow the inference deployment",
    ok(f"{NODES}; bench = true", {INFER_NODES: 0}),
    ok(f"{NODES}; inference = {{}}", {INFER_NODES: 1, f"{POLICY}.admin_base_url": None}),
    ok(f"{NODES}; {SPANS}", {INFER_NODES: 3}),
    ok(f"{NODES}; {SPANS}; {INFER_NODES} = 3"),
    bad(f"{TWO}; {SPANS}", INFER_NODES),
    bad(f'deployment = {{type = "multi_node", num_train_nodes = 1}}; {SPANS}', "inference.deployment.type"),
    ok(
        f"{NODES}; {SPLIT}; {TP} = 4; inference.deployment.num_prefill_replicas = 2",
        {INFER_NODES: 3, ROLES: ["prefill"] * 4 + ["decode"] * 2},
    ),
    "the broadcast reaches every inference GPU",
    ok(f"{TWO}; {DP} = 16", {WORLD_SIZE: 16}),
    ok(f'{TWO}; weight_broadcast.type = "nixl"', {WORLD_SIZE: 16, "trainer.weight_broadcast.host": "localhost"}),
    warns(f"{NODES}; {NCCL}; bench = true", "fails-at-launch weight_broadcast.type", values={WORLD_SIZE: 0}),
    "inference on several nodes needs such a run, and a router that fits",
    warns(f"slurm = {{}}; {SPANS}", "mismatch inference.deployment.type"),
    bad(f'{TWO}; inference.router = "None"', "inference.router"),
    bad(
        f'{NODES}; {SPANS}; inference.router.type = "llm-d"; trainer.enable_router_replay = true',
        "trainer.enable_router_replay",
    ),
    "Mooncake needs SLURM at the top",
    bad(f"{MOONCAKE}; inference.slurm = {{}}", "inference.kv_cache_offload.type"),
    ok(f"{MOONCAKE}; slurm = {{}}"),
    "the client's addresses follow the server and the router",
    ok('inference.server.host = "h"', {f"{POLICY}.admin_base_url": ["http://h:8100/v1"]}),
    ok('inference.router = "None"', {f"{POLICY}.admin_base_url": None}),
    ok(f'inference = {{}}; {POLICY}.admin_base_url = "None"', {f"{POLICY}.admin_base_url": None}),
    ok(f"{IMITATES}; inference.server.port = 1", {f"{POLICY}.base_url": ["http://localhost:1/v1"]}),
)
def test_deployments_in_the_new_release(case):
    case.verify("rl")


@pytest.mark.parametrize(
    ("snippet", "consequence"),
    [
        ("deployment.num_infer_gpus = 4", "cannot join the NCCL group"),
        ('deployment.num_infer_gpus = 4; weight_broadcast.type = "nixl"', "without waiting for the others"),
        (f"deployment.num_infer_gpus = 2; {DP} = 4", "times out"),
        ("deployment.num_infer_gpus = 4; slurm = {}", None),
    ],
)
def test_a_stale_world_size_says_what_breaks_unless_a_slurm_job_works_it_out_again(snippet, consequence):
    report = report_on("rl", "0.8", f"inference.seed = 0; {snippet}")
    told = [item.message for item in report.diagnostics if "inference_world_size" in item.message]
    assert [consequence in message for message in told] == ([True] if consequence else [])
