"""The table of facts: where prime-rl's revisions have kept each thing that describes a run.

To follow a key that has moved, add its new place here, and run `python tests/launch/places.py`. Keys are relative to
the part.
"""

from typing import Any

from prime_configs.launch.facts import At, Fact, Part

BENCH_STEPS = 4
RECOMPUTABLE_PARTS = ("norm", "attn_proj", "mlp", "mla_up_proj", "routed_experts", "linear_attn")
LORA_RANKS = (8, 16, 32, 64, 128, 256, 320, 512)
"""Those that vLLM supports."""
LAUNCHER_KEYS = {"deployment", "slurm", "output_dir", "dry_run"}
"""The server's keys that a launcher uses up, and leaves out of the file that it starts the server from."""


class Job(Part):
    """The top level of a config: what the launcher reads."""

    output_dir = At(str, "output_dir")
    run_name = At(str, "run.name")
    run_dir = At(str, "run.dir")
    """Where revisions have it, the run writes to this folder below `output_dir`."""
    checkpoint_dir = At(str, "ckpt.output_dir")
    clean = At(bool, "clean_output_dir", "clean")
    resume = At(object, "ckpt.resume_step", "resume")
    wandb_name = At(str, "wandb.name", "monitors.wandb.name")
    broadcast = At(str, "weight_broadcast.type")
    bench = At(object, "bench")
    env_vars = At(object, "env_vars")

    layout = At(str, "deployment.type")
    gpus_per_node = At(int, "deployment.gpus_per_node")
    train_gpus = At(int, "deployment.num_train_gpus", "deployment.num_gpus")
    infer_gpus = At(int, "deployment.num_infer_gpus")
    train_nodes = At(int, "deployment.num_train_nodes", "deployment.num_nodes")
    infer_nodes = At(int, "deployment.num_infer_nodes")
    infer_replicas = At(int, "deployment.num_infer_replicas")

    slurm = At(object, "slurm")
    job_name = At(str, "slurm.job_name")
    time = At(str, "slurm.time")
    project_dir = At(str, "slurm.project_dir")
    template = At(str, "slurm.template_path")
    pre_run_command = At(str, "slurm.pre_run_command")
    partition = At(str, "slurm.partition")
    account = At(str, "slurm.account")
    nodelist = At(str, "slurm.nodelist")
    excluded_nodes = At(str, "slurm.exclude")


class Trainer(Part):
    """The `[trainer]` of an RL run, or the top level of an SFT run."""

    model = At(str, "model.name")
    seq_len = At(int, "data.seq_len", "model.seq_len")
    max_steps = At(int, "max_steps")
    resume_step = At(int, "ckpt.resume_step", "resume.step")
    resume_dir = At(str, "resume.dir")
    skip_progress = At(bool, "ckpt.skip_progress")
    skip_optimizer = At(bool, "ckpt.skip_optimizer")
    resume = At(object, "ckpt.resume_step", "resume")
    output_dir = At(str, "output_dir")
    keep_last = At(int, "ckpt.keep_last")
    keep_interval = At(int, "ckpt.keep_interval")
    wandb_name = At(str, "wandb.name", "monitors.wandb.name")

    dp_replicate = At(int, "model.dp_replicate")
    cp = At(int, "model.cp")
    cp_style = At(str, "model.cp_style")
    """Where it is gone, the style is Ulysses."""
    ep = At(object, "model.ep")
    """A number, or "auto"."""
    ep_backend = At(str, "model.ep_comm_backend", "model.moe.dispatch.type")

    impl = At(str, "model.impl")
    attention = At(str, "model.attn")
    vlm = At(object, "model.vlm")
    quantization = At(str, "model.quantization.type")
    expert_quantization = At(str, "model.moe.compute.type")
    fp8 = At(bool, "model.fp8")
    layers = At(int, "model.debug.num_layers")
    freeze_router = At(object, "model.freeze_moe_router")
    """True, false or "auto"."""
    balanced_routing = At(bool, "model.debug.force_balanced_routing")
    fused_moe = At(bool, "model.moe_fused_kernel")
    router_replay = At(bool, "enable_router_replay")
    lora_rank = At(int, "model.lora.rank")
    lora_alpha = At(float, "model.lora.alpha")
    lora_dropout = At(float, "model.lora.dropout")
    lora_targets = At(list, "model.lora.target_modules")
    lora_saved = At(list, "model.lora.modules_to_save")
    concurrent_runs = At(int, "max_concurrent_runs")

    dtype = At(str, "model.optimization_dtype")
    recompute = At(object, "model.ac")
    recompute_mode = At(str, "model.ac.mode")
    recomputed_parts = At(list, "model.ac.targets")
    recompute_every = At(int, "model.ac.freq")
    offload_activations = At(object, "model.ac_offloading")
    offload_optimizer = At(object, "model.optim_cpu_offload", "model.offload")
    offload_gradients = At(object, "model.full_offload", "model.offload")
    offload_weights = At(bool, "model.fsdp_cpu_offload")
    reshard = At(bool, "model.reshard_after_forward")
    logit_chunk = At(object, "model.fused_lm_head_token_chunk_size")
    loss_impl = At(str, "loss_impl")

    optimizer = At(str, "optim.type")
    lr = At(float, "optim.lr")
    max_norm = At(float, "optim.max_norm")
    momentum = At(float, "optim.momentum")
    nesterov = At(bool, "optim.nesterov")
    scheduler = At(str, "scheduler.type")
    warmup_steps = At(int, "scheduler.warmup_steps")
    decay_steps = At(int, "scheduler.decay_steps")
    min_lr = At(float, "scheduler.min_lr")
    metrics_port = At(int, "metrics_server.port")
    broadcast = At(str, "weight_broadcast.type")
    broadcast_port = At(int, "weight_broadcast.port")
    receivers = At(int, "weight_broadcast.inference_world_size")
    quantized_broadcast = At(bool, "weight_broadcast.quantize_in_weight_transfer")
    transport = At(str, "rollout_transport.type")
    transport_port = At(int, "rollout_transport.port")
    fake_data = At(object, "data.fake")
    fake_batch_size = At(int, "data.fake.batch_size")

    # SFT only.
    dataset = At(str, "data.name", "data.source.0.dataset", "data.type")
    batch_size = At(int, "data.batch_size")
    micro_batch_size = At(int, "data.micro_batch_size")
    renderer = At(str, "renderer.name")
    tokenizer = At(str, "tokenizer.name")
    chat_template = At(str, "tokenizer.chat_template")

    @property
    def serves_several_runs(self) -> bool:
        return (self.concurrent_runs.get() or 1) > 1

    @property
    def offloads_optimizer(self) -> bool:
        return self.offload_optimizer.get() not in (None, False, "none")

    @property
    def offloads_gradients(self) -> bool:
        return self.offload_gradients.get() not in (None, "none", "optimizer")


class Orchestrator(Part):
    """The part that samples rollouts and makes batches of them."""

    model = At(str, "model.name", "student.model.name")
    vlm = At(object, "model.vlm", "student.model.vlm")
    lora = At(object, "model.lora", "student.model.lora")
    lora_rank = At(int, "model.lora.rank", "student.model.lora.rank")
    base_url = At(object, "model.client.base_url", "student.client.base_url")
    """One address, or a list of them."""
    elastic = At(object, "model.client.elastic", "student.client.elastic")
    renderer = At(str, "renderer.name")
    tokenizer = At(str, "tokenizer.name")
    chat_template = At(str, "tokenizer.chat_template")
    algorithm = At(str, "algo.type", "train.algo.type", "training_mode")
    advantage = At(str, "advantage.type")
    batch_size = At(int, "batch_size")
    token_batch_size = At(int, "token_batch_size")
    group_size = At(int, "group_size", "train.group_size")
    in_flight = At(int, "max_inflight_episodes", "max_inflight_rollouts", "concurrency.max_inflight")
    seq_len = At(int, "seq_len")
    max_steps = At(int, "max_steps")
    temperature = At(float, "train.sampling.temperature")
    max_tokens = At(int, "train.sampling.max_completion_tokens")
    eval_max_tokens = At(int, "eval.sampling.max_completion_tokens", "eval.sampling.max_tokens")
    request_fields = At(dict, "train.sampling.extra_body")
    eval_request_fields = At(dict, "eval.sampling.extra_body")
    output_dir = At(str, "output_dir")
    broadcast_port = At(int, "weight_broadcast.port")
    transport = At(str, "rollout_transport.type")
    transport_port = At(int, "rollout_transport.port")
    first_env_port = At(int, "env_server_base_port")
    """Only where the launcher starts a server for each source."""
    training = At(list, "train.source", "train.env")
    evaluation = At(list, "eval.source", "eval.env")
    wandb_name = At(str, "wandb.name", "monitors.wandb.name")


class EnvSource(Part):
    """One environment to train or evaluate on, or the top level of an env server."""

    given_name = At(str, "name")
    env_id = At(str, "env.id")
    taskset_id = At(str, "env.taskset.id", "taskset.id")
    env = At(object, "env")
    agent = At(object, "env.agent")
    package_id = At(str, "legacy.id", "id")
    address = At(str, "serve.address")
    ratio = At(float, "ratio")
    group_size = At(int, "group_size")
    algorithm = At(str, "algo.type")
    advantage = At(str, "advantage.type")
    temperature = At(float, "sampling.temperature")
    max_tokens = At(int, "sampling.max_completion_tokens", "sampling.max_tokens")
    request_fields = At(dict, "sampling.extra_body")

    @property
    def has_one_agent(self) -> bool:
        """If not, one episode may hold several rollouts."""
        return not self.env.key or (bool(self.agent.key) and not self.env_id)

    @property
    def name(self) -> str:
        """What logs and metrics call it."""
        ids = "+".join(fact.value for fact in (self.env_id, self.taskset_id) if fact)
        package = self.package_id.get() or ""
        is_stripped = self.package_id.key == self.prefix + "id" and not self.taskset_id.key
        return self.given_name.get() or ids or (package.partition("@")[0] if is_stripped else package)


class Server(Part):
    """The vLLM servers that the run starts."""

    model = At(str, "model.name", "vllm.model")
    port = At(int, "server.port")
    engine_port = At(int, "backend_port")
    """Behind a router, which then has `port`."""
    slurm = At(object, "slurm")
    tp = At(int, "parallel.tp", "vllm.tensor_parallel_size")
    dp = At(int, "parallel.dp", "vllm.data_parallel_size")
    local_dp = At(int, "data_parallel_size_local", "vllm.data_parallel_size_local")
    router = At(object, "router", "deployment.router")
    env_vars = At(object, "env_vars")
    api_servers = At(int, "api_server_count", "vllm.api_server_count")
    expert_parallel = At(bool, "enable_expert_parallel", "vllm.enable_expert_parallel")
    max_model_len = At(int, "model.max_model_len", "vllm.max_model_len")
    rope_scaling = At(object, "model.rope_scaling", "vllm.rope_scaling")
    dtype = At(str, "model.dtype", "vllm.dtype")
    quantization = At(str, "quantization", "vllm.quantization")
    memory_share = At(float, "gpu_memory_utilization", "vllm.gpu_memory_utilization")
    cache_offload = At(str, "kv_cache_offload.type")
    prefix_caching = At(bool, "enable_prefix_caching", "vllm.enable_prefix_caching")
    tool_parser = At(str, "model.tool_call_parser", "vllm.tool_call_parser")
    arguments = At(object, "vllm_extra", "vllm")
    """The table that passes any argument on to vLLM."""

    layout = At(str, "deployment.type")
    gpus_per_node = At(int, "deployment.gpus_per_node")
    nodes = At(int, "deployment.num_nodes")
    prefill_nodes = At(int, "deployment.num_prefill_nodes")
    decode_nodes = At(int, "deployment.num_decode_nodes")
    nodes_per_prefill = At(int, "deployment.prefill_nodes_per_replica")
    nodes_per_decode = At(int, "deployment.decode_nodes_per_replica")
    prefill_replicas = At(int, "deployment.num_prefill_replicas")
    decode_replicas = At(int, "deployment.num_decode_replicas")

    def argument(self, name: str) -> Fact[Any]:
        """An argument that is passed on to vLLM, and has no key of its own."""
        return self.at(f"{self.arguments.name}.{name}") if self.arguments.get() is not None else Fact("", None)

    def passes(self, argument: str) -> bool:
        return self.argument(argument).get() is not None

    @property
    def stretches_context(self) -> bool:
        return bool(self.rope_scaling) or self.passes("hf_overrides") or self.passes("rope_scaling")
