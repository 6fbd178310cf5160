"""Each start-up check, with the mistake that it finds and the nearest config that it leaves alone."""

import re

import pytest

from prime_configs import check_launch, schema_for

MOE = "--model.name Qwen/Qwen3-30B-A3B"
NODES = "--deployment.type multi_node --slurm --deployment.num-infer-nodes 1 --deployment.num-train-nodes"
TRAIN_ON = "--deployment.gpus-per-node 32 --deployment.num-train-gpus"
SAMPLING = "--orchestrator.train.sampling"
ULYSSES = "--trainer.model.cp-style ulysses --trainer.model.cp"
COSINE = "--trainer.scheduler.type cosine"
QWEN2 = "--model.name deepseek-ai/DeepSeek-R1-Distill-Qwen-7B"
TARGETS = "--trainer.model.lora.target-modules"
SELECTIVE = "--trainer.model.ac.mode selective --trainer.model.ac.targets"
VISION = (
    "--model.vlm.vision-encoder-attr a --model.vlm.language-model-attr b "
    "--trainer.model.optimization-dtype bfloat16 --trainer.model.reduce-dtype bfloat16"
)
SFT_ON = "--deployment.gpus-per-node 32 --deployment.num-gpus"

# What each is about, its flags, and a pattern for its one warning; None if it has to be quiet.
IN_BOTH_RELEASES = {
    "a sound run": ("", None),
    "cp on one gpu": ("--trainer.model.cp 2", r"fails-at-launch trainer.model.cp: .*1 GPU,.*cp to 1, or .*gpus to 2$"),
    "replicas that do not divide": (f"{TRAIN_ON} 8 --trainer.model.dp-replicate 3", r"dp_replicate to 2 or 4"),
    "ep of 3 on 16 gpus": (f"{MOE} {NODES} 2 --trainer.model.ep 3", r"ep = 3 does not divide .*16 GPUs.*ep to 2 or 4"),
    "ep beyond a replica": (
        f"{MOE} {NODES} 2 --trainer.model.ep 8 --trainer.model.dp-replicate 4",
        r"4 GPUs of each replica; set trainer.model.ep to 4, or trainer.model.dp_replicate to 2",
    ),
    "ep below cp": (f"{MOE} {NODES} 1 --trainer.model.ep 2 --trainer.model.cp 4", r"ep = 2 is not a multiple of cp"),
    "ep against experts": (f"{MOE} {NODES} 3 --trainer.model.ep 6", r"128 experts; set trainer.model.ep to 4 or 8"),
    "no single size helps": (
        f"{MOE} {NODES} 2 --trainer.model.dp-replicate 3 --trainer.model.cp 5 --trainer.model.ep 4",
        r"set dp_replicate = 4, cp = 4 and ep = 4",
    ),
    "a mesh that divides": (f"{MOE} {NODES} 4 --trainer.model.ep 16 --trainer.model.cp 4", None),
    "real batches are padded for cp": (f"{TRAIN_ON} 2 --trainer.model.cp 2 --seq-len 8191", None),
    "fake batches are not": (f"{TRAIN_ON} 2 --trainer.model.cp 2 --seq-len 8191 --trainer.data.fake", r"8190 or 8192"),
    "a fake batch too small": (f"{TRAIN_ON} 4 --trainer.data.fake", r"fake.batch_size to 4"),
    "ulysses against heads": (f"{TRAIN_ON} 6 {ULYSSES} 3", r"32 attention heads over cp = 3; .* to 2$"),
    "ulysses with latent attention": (
        f"--model.name zai-org/GLM-5 {TRAIN_ON} 3 {ULYSSES} 3 --trainer.model.ep 1",
        None,
    ),
    "ring on a hybrid": (f"--model.name Qwen/Qwen3.5-4B {TRAIN_ON} 2 --trainer.model.cp 2", r'cp_style to "ulysses"'),
    "ulysses on a hybrid": (f"--model.name Qwen/Qwen3.5-4B {TRAIN_ON} 2 {ULYSSES} 2", None),
    "tp beyond a node": (f"{NODES} 1 --inference.parallel.tp 16", r"fails-at-launch inference.parallel.tp: .* to 8$"),
    "tp that leaves gpus idle": (
        f"--model.name unknown/model {NODES} 1 --inference.parallel.tp 3",
        r"mismatch .*leaves 2 GPUs .* to 2 or 4",
    ),
    "tp against heads": ("--inference.parallel.tp 3 --deployment.num-infer-gpus 3", r"32 attention heads.* 2 or 4, "),
    "tp against kv heads": (
        "--model.name zai-org/GLM-4.5-Air --inference.parallel.tp 6 --deployment.num-infer-gpus 6",
        r"8 KV heads over tp = 6; .* 4 or 8",
    ),
    "tp copies kv heads": (f"{MOE} {NODES} 1 --inference.parallel.tp 8", None),
    "an unknown model": ("--model.name unknown/model --inference.parallel.tp 3 --deployment.num-infer-gpus 3", None),
    "a frozen router without experts": ("--trainer.model.freeze-moe-router", r"fails-at-launch .*freeze_moe_router"),
    "a frozen router with experts": (f"{MOE} --trainer.model.freeze-moe-router", None),
    "replay without experts": ("--trainer.enable-router-replay", r"enable_router_replay needs a mixture"),
    "ep without experts": (f"{TRAIN_ON} 2 --trainer.model.ep 2", r"no-effect trainer.model.ep"),
    "serving ep without experts": ("--inference.enable-expert-parallel", r"vLLM refuses expert parallelism"),
    "a context beyond the model": ("--inference.model.max-model-len 40961", r"fails-at-launch .*set it to 40960"),
    "the whole context": ("--inference.model.max-model-len 40960", None),
    "a stretched context": (
        "--inference.model.max-model-len 99999 --inference.model.rope-scaling yarn",
        r"no-effect .*rope_scaling has no effect",
    ),
    "a context that vLLM is told of": (
        """--inference.model.max-model-len 99999 --inference.vllm-extra '{"hf_overrides": {}}'""",
        None,
    ),
    "a context that the job allows": (
        "--inference.model.max-model-len 99999 --slurm.pre-run-command 'export VLLM_ALLOW_LONG_MAX_MODEL_LEN=1'",
        None,
    ),
    "samples beyond the model": ("--seq-len 65536", r"mismatch seq_len: .*40,960 tokens"),
    "a server that moves": ("--inference.server.port 8001", r"mismatch inference.server.port: .*8001"),
    "a metrics server on the same port": ("--trainer.metrics-server", r"listen on port 8000"),
    "groups of one": ("--orchestrator.group-size 1", r"wasted-run orchestrator.group_size: .*advantage is zero"),
    "groups of one with fake data": ("--orchestrator.group-size 1 --trainer.data.fake", None),
    "temperature 0": (f"{SAMPLING}.temperature 0", r"wasted-run orchestrator.train.sampling.temperature"),
    "a rate that lost its minus": ("--trainer.optim.lr 3e6", r"did you mean 3e-06\?"),
    "a rate of 0": ("--trainer.optim.lr 0", r"never move"),
    "a high rate for sgd": ("--trainer.optim.type sgd --trainer.optim.lr 0.5", None),
    "a high rate for lora": ("--trainer.optim.lr 1e-3", None),
    "nesterov without momentum": ("--trainer.optim.type sgd --trainer.optim.momentum 0", r"nesterov to false"),
    "clipping to 0": ("--trainer.optim.max-norm 0", r"norm of 0"),
    "an adapter scaled by 0": ("--trainer.model.lora.alpha 0", r"set it to 32"),
    "a warm-up as long as the run": (f"{COSINE} --trainer.scheduler.warmup-steps 200", r"wasted-run .*below 200"),
    "a decay longer than the run": (
        "--trainer.scheduler.type linear --trainer.scheduler.decay-steps 195",
        r"fails-at-launch .*max_steps to 205",
    ),
    "a floor above the peak": (f"{COSINE} --trainer.scheduler.min-lr 1e-3", r"fails-at-launch .*at most 1e-06"),
    "a rising cosine": (f"{COSINE} --trainer.scheduler.min-lr 1e-3 --trainer.scheduler.warmup-steps 0", r"rises"),
    "answers beyond seq_len": (f"{SAMPLING}.max-completion-tokens 8193", r"wasted-run .*longer than seq_len"),
    "answers as long as seq_len": (f"{SAMPLING}.max-completion-tokens 8192", None),
    "answers beyond the context": (f"{SAMPLING}.max-completion-tokens 50000", r"whole context of 40,960"),
    "resuming past the end": ("--ckpt.resume-step 200", r"wasted-run ckpt.resume_step: .*above 200"),
    "resuming the latest step": ("--ckpt.resume-step -1", None),
    "cleaning the working folder": ("--clean-output-dir --output-dir .", r"data-loss output_dir: .*working folder"),
    "cleaning above it": ("--clean-output-dir --ckpt.output-dir ..", r"data-loss ckpt.output_dir"),
    "cleaning a folder of its own": ("--clean-output-dir --output-dir outputs", None),
    "resuming cleans nothing": ("--clean-output-dir --output-dir . --ckpt.resume-step -1", None),
    "a time with units": ("--slurm.time 1h30m", r'fails-at-launch slurm.time: .*write "1:30:00"'),
    "a time in words": ("--slurm.time overnight", r"HH:MM:SS"),
    "half a day that is minutes": ("--slurm.time 12:00", r"reads this as 12 minutes"),
    "hours that are minutes": ("--slurm.time 24:00", r"reads this as 24 minutes"),
    "a time with another option": ("--slurm.time '12:00:00 --qos=high'", None),
    "a job name with a comment": ("--slurm.job-name 'run #3'", None),
    "a job name with an apostrophe": ('--slurm.job-name "team\'s"', r'end of a quotation.*write "teams"'),
    "a time in days": ("--slurm.time 2-12", None),
    "no time limit": ("--slurm.time UNLIMITED", None),
    "a space in a job's path": ("--slurm --output-dir 'my runs'", r"fails-at-launch output_dir: .*the space"),
    "a variable in a job's path": ("--slurm --output-dir '/scratch/$USER'", r"reads the \$"),
    "a home folder in a job's path": ("--slurm --output-dir '~/runs'", r"does not expand the ~"),
    "a space without slurm": ("--output-dir 'my runs'", None),
    "a job script of one's own": ("--slurm.template-path mine.j2 --output-dir 'my runs'", None),
    "answers that fill the context": (
        f"{SAMPLING}.max-completion-tokens 8192 --inference.model.max-model-len 8192",
        r"mismatch .*max_completion_tokens: .*fill the server's whole context of 8,192",
    ),
    "answers that leave a token": (f"{SAMPLING}.max-completion-tokens 8191 --inference.model.max-model-len 8192", None),
    "rl counts on from a checkpoint": (
        "--ckpt.resume-step 200 --trainer.ckpt.skip-progress",
        r"wasted-run .*above 200",
    ),
    "truncated sampling": (f"{SAMPLING}.extra-body.top_k 20", r"mismatch orchestrator.train.sampling.extra_body.top_k"),
    "a floor on sampling": (f"{SAMPLING}.extra-body.min_p 0.05", r"min_p truncates"),
    "whole sampling": (f"{SAMPLING}.extra-body.top_k -1", None),
    "one target of two is misspelt": (f"{TARGETS} q_proj vproj", r'no-effect .*"vproj"; did you mean "v_proj"'),
    "targets by their holder or a pattern": (f"{TARGETS} self_attn 'layers.[0-9].mlp'", None),
    "the default targets, written out": (f"{TARGETS} q_proj experts fc1_latent_proj", None),
    "targets of an unfamiliar family": (f"--model.name Qwen/Qwen3.5-4B {TARGETS} in_proj_qkv", None),
    "a glob for a target": (f"{TARGETS} '*.q_proj'", r"fails-at-launch .*regular expression"),
    "an adapter on the head": (f"{TARGETS} q_proj lm_head", r'remove "lm_head"'),
    "an adapter that drops all": ("--trainer.model.lora.dropout 1", r"wasted-run .*dropout"),
    "modules beside the adapter": ("--trainer.model.lora.modules-to-save embed_tokens", r"vLLM refuses an adapter"),
    "an adapter that is not saved": (
        "--trainer.model.lora --ckpt --trainer.ckpt.weights-only",
        r"data-loss .*separately",
    ),
    "one that is": (
        "--trainer.model.lora --ckpt --trainer.ckpt.weights-only --trainer.ckpt.weights.save-adapter-separately",
        None,
    ),
    "custom code that does not exist": (f"{QWEN2} --trainer.model.impl custom", r'lacks for qwen2 models; .*"auto"'),
    "custom code that does": ("--trainer.model.impl custom", None),
    "selective without custom code": (f"{QWEN2} {SELECTIVE} norm", r"selective checkpointing needs"),
    "selective without experts": (f"{SELECTIVE} routed_experts", r"routed_experts.* dense model"),
    "selective with experts": (f"{MOE} {SELECTIVE} routed_experts", None),
    "quantized weights of another family": (
        "--weight-broadcast.type nccl --weight-broadcast.quantize-in-weight-transfer --trainer.model.impl custom",
        r"only for GLM-5",
    ),
    "a final checkpoint off the interval": ("--ckpt.keep-interval 150", r"data-loss ckpt.keep_interval: .*keep_last"),
    "one on it": ("--ckpt.keep-interval 100", None),
    "one that is the latest": ("--ckpt.keep-interval 150 --ckpt.keep-last 1", None),
    "batches in a folder of another name": ("--orchestrator.output-dir outputs/mine", r"folders named run_"),
    "a space in a job's name": ("--slurm.job-name 'my run'", r'write "my-run"'),
}
IN_ONE_RELEASE = {
    "auto ep on 12 gpus": ("0.8", f"{MOE} {TRAIN_ON} 12", r'"auto" becomes 8, .*12 GPUs; set trainer.model.ep to 4'),
    "auto ep below cp": ("0.8", f"{MOE} {NODES} 2 --trainer.model.cp 16", r'"auto" becomes 8, .*ep to 1 or 16'),
    "auto ep for a dense model": ("0.8", f"{TRAIN_ON} 12", None),
    "auto ep where prime-rl sees no experts": ("0.8", f"--model.name Qwen/Qwen3.5-35B-A3B {TRAIN_ON} 12", None),
    "auto ep for an unknown model": ("0.8", f"--model.name unknown/model {TRAIN_ON} 12", None),
    "deepep on one gpu": ("0.8", f"{MOE} --trainer.model.ep-comm-backend deepep", r"deepep needs an ep above 1"),
    "ulysses copies kv heads": ("0.8", f"{TRAIN_ON} 16 {ULYSSES} 16", None),
    "ulysses did not copy them": ("0.5.1", f"{TRAIN_ON} 16 {ULYSSES} 16", r"8 KV heads over cp = 16; .* to 8$"),
    "hf with flash attention 3": (
        "0.8",
        "--trainer.model.impl hf --trainer.model.attn flash_attention_3",
        r"fails-at-launch trainer.model.attn",
    ),
    "which was allowed": ("0.5.1", "--trainer.model.impl hf --trainer.model.attn flash_attention_3", None),
    "cp without custom code": ("0.8", f"{QWEN2} {TRAIN_ON} 2 --trainer.model.cp 2", r"lacks for this model"),
    "a baseline that needs no group": ("0.8", "--orchestrator.group-size 1 --orchestrator.algo.type rae", None),
    "an advantage of one's own": (
        "0.5.1",
        "--orchestrator.group-size 1 --orchestrator.advantage.type custom --orchestrator.advantage.import-path a.b",
        None,
    ),
    "a written address on another port": (
        "0.8",
        "--orchestrator.model.client.base-url http://localhost:9000/v1",
        r"fails-at-launch orchestrator.model.client.base_url: .*server.port to 9000",
    ),
    "no target matches": ("0.8", f"{TARGETS} qproj", r'fails-at-launch .*trainer stops; did you mean "q_proj"'),
    "which was only logged": ("0.5.1", f"{TARGETS} all-linear", r'wasted-run .*no adapter is made; it has "q_proj"'),
    "vision without such code": ("0.8", f"{VISION} --trainer.model.impl custom", r"vision training needs"),
    "the engine on an env server's port": (
        "0.8",
        "--inference.backend-port 5000",
        r"inference.backend_port: the engine and an env server cannot both listen on port 5000",
    ),
    "env servers on the broadcast's port": ("0.8", "--orchestrator.env-server-base-port 29501", r"port 29501"),
    "zmq's last socket on the router's port": (
        "0.8",
        "--rollout-transport.port 7998",
        r"the router and ZMQ cannot both listen on port 8000: ZMQ's ports count up from 7998",
    ),
    "zmq just below it": ("0.8", "--rollout-transport.port 7997", None),
    "the same port on other nodes": ("0.8", f"{NODES} 1 --rollout-transport.port 8000", None),
    "a context that is allowed": (
        "0.8",
        """--inference.model.max-model-len 99999 --inference.env-vars '{"VLLM_ALLOW_LONG_MAX_MODEL_LEN": "1"}'""",
        None,
    ),
}
OF_OTHER_KINDS = {
    "a sound sft run": ("sft", "", None),
    "a batch that does not split": ("sft", f"{SFT_ON} 6", r"multiple of the 6 sequences.*126 or 132"),
    "cp shares a sequence": (
        "sft",
        f"{SFT_ON} 6 --model.cp 3 --data.seq-len 129",
        r"twice model.cp; set it to 126 or 132",
    ),
    "a cosine without an end": (
        "sft",
        "--scheduler.type cosine --max-steps None",
        r"where the run ends; set max_steps",
    ),
    "sft starts its count again": ("sft", "--ckpt.resume-step 200 --ckpt.skip-progress", None),
    "no role to learn from": ("sft", "--no-data.loss-mask.assistant", r"wasted-run data.loss_mask"),
    "another role to learn from": ("sft", "--no-data.loss-mask.assistant --data.loss-mask.user", None),
    "engines beyond the node": ("inference", "--parallel.tp 4 --parallel.dp 4", r"need 16 GPUs, but the node has 8"),
    "this node's share of them": ("inference", "--parallel.tp 4 --parallel.dp 4 --data-parallel-size-local 2", None),
}


def assert_says(found, pattern):
    found = [item for item in found if not item.startswith("out-of-memory")]  # Most cases have just one GPU.
    assert len(found) == (pattern is not None), found
    assert pattern is None or re.search(pattern, found[0]), found


@pytest.mark.parametrize("release", ["0.5.1", "0.8"])
@pytest.mark.parametrize("case", IN_BOTH_RELEASES)
def test_rl_in_both_releases(warnings, case, release):
    flags, pattern = IN_BOTH_RELEASES[case]
    assert_says(warnings(flags, release), pattern)


@pytest.mark.parametrize("case", IN_ONE_RELEASE)
def test_rl_in_one_release(warnings, case):
    release, flags, pattern = IN_ONE_RELEASE[case]
    assert_says(warnings(flags, release), pattern)


@pytest.mark.parametrize("release", ["0.5.1", "0.8"])
@pytest.mark.parametrize("case", OF_OTHER_KINDS)
def test_other_kinds(warnings, case, release):
    kind, flags, pattern = OF_OTHER_KINDS[case]
    assert_says(warnings(flags, release, kind), pattern)


def test_cleaning_the_folder_of_a_local_model(warnings, write):
    write("outputs/weights/config.json", "{}")
    assert_says(warnings("--model.name outputs/weights --clean-output-dir"), r"data-loss .*includes the model")


@pytest.mark.parametrize(
    ("flags", "gpu", "pattern"),
    [
        (QWEN2, "H200", r'"auto" picks on this card'),
        (QWEN2, "B200", r"flash_attention_4"),
        (QWEN2, "B300", None),
        ("--trainer.model.quantization.type mxfp8", "H200", r"needs a Blackwell card"),
        ("--trainer.model.quantization.type mxfp8", "140", None),
        ("--trainer.model.quantization.type fp8", "A100", r"no kernels for Ampere"),
        ("--trainer.model.quantization.type fp8", "H100", None),
        ("--trainer.model.attn flash_attention_4", "RTX PRO 6000", r"attn: flash_attention_4 has no kernels"),
        ("--trainer.model.attn flash_attention_4", "B200", None),
        ("--trainer.model.attn flash_attention_3", "B200", r"flash_attention_3 has no kernels"),
        ("--trainer.model.attn flash_attention_3", "H100", None),
    ],
)
def test_kernels_against_the_card(warnings, flags, gpu, pattern):
    assert_says(warnings(f"{flags} {TRAIN_ON} 8", gpu=gpu), pattern)


def test_a_mistake_that_many_sources_inherit_is_told_once(warnings):
    sources = """'[{"legacy": {"id": "a"}}, {"legacy": {"id": "b"}}, {"legacy": {"id": "c"}, "group_size": 4}]'"""
    assert_says(warnings(f"--orchestrator.train.source {sources} --orchestrator.group-size 1"), r"group of one")


def test_an_episode_of_several_agents_is_a_group_by_itself(warnings):
    source = """'[{"env": {"id": "debate", "taskset": {"id": "a"}}}]'"""
    assert warnings(f"--orchestrator.train.source {source} --orchestrator.group-size 1") == []


def test_a_config_that_was_not_loaded_from_layers_is_checked_too():
    config = schema_for("sft", "0.8")(optim={"lr": 5.0})
    assert [(item.code, item.path) for item in check_launch(config)] == [("wasted-run", "optim.lr")]


@pytest.mark.parametrize("number", ["0", "-3", "9" * 30])
@pytest.mark.parametrize("key", ["trainer.model.dp-replicate", "trainer.model.ep", "max-steps", "seq-len"])
def test_a_size_that_makes_no_sense_skips_the_checks_that_need_it(warnings, key, number):
    assert warnings(f"--model.name Qwen/Qwen3-0.6B --{key} {number}", gpu=80) == []


def test_a_source_from_the_hub_needs_a_name_where_the_launcher_writes_its_file(warnings):
    hub = "--orchestrator.train.source.0.env.taskset.id someone/math@1"
    [item] = warnings(hub)
    assert "has a slash" in item and 'source.0.name = "math"' in item
    assert warnings(f"{hub} --orchestrator.train.source.0.name math") == []
    assert warnings("--orchestrator.train.env.0.id someone/math", "0.5.1") == []


def test_mooncake_needs_more_than_one_node(warnings):
    offload = "--slurm --inference.kv-cache-offload.cpu.num-bytes 1000 --inference.kv-cache-offload.type"
    [item] = warnings(f"{offload} mooncake")
    assert "without [slurm]" in item
    assert warnings(f"{offload} native") == []


def test_up_to_0_8_the_trainer_decides_how_long_a_sample_may_be():
    source = {"env": {"taskset": {"id": "math"}}, "sampling": {"max_completion_tokens": 4096}, "group_size": 8}
    config = schema_for("rl", "0.8")(trainer={"model": {"seq_len": 8192}}, orchestrator={"train": {"source": [source]}})
    assert check_launch(config) == ()
