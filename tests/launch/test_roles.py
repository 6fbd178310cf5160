"""The checks of verl's and SkyRL's runs, on miniatures of their composed configs."""

import copy
import json

import pytest
import yaml

from prime_configs.core.paths import as_path, with_value
from prime_configs.launch.checks.cautions import messages_of
from prime_configs.launch.checks.roles import ROLE_CHECKS
from prime_configs.stacks.skyrl.facts import SkyRLRun
from prime_configs.stacks.verl.facts import VerlRun

ENGINES = """
megatron: &megatron
  {tensor_model_parallel_size: 1, pipeline_model_parallel_size: 1, context_parallel_size: 1,
   expert_model_parallel_size: 1, expert_tensor_parallel_size: null, param_offload: false, optimizer_offload: false}
"""
VERL = """
fsdp: &fsdp
  {fsdp_size: -1, model_dtype: fp32, param_offload: false, optimizer_offload: false, offload_policy: false,
   ulysses_sequence_parallel_size: 1}
trained: &trained
  {strategy: fsdp, megatron: *megatron, optim: {optimizer: AdamW}, ppo_mini_batch_size: 32,
   ppo_micro_batch_size_per_gpu: 2, use_dynamic_bsz: false, ppo_max_token_len_per_gpu: 4096}
algorithm: {adv_estimator: grpo, use_kl_in_reward: false}
trainer: {nnodes: 1, n_gpus_per_node: 8}
data: {max_prompt_length: 512, max_response_length: 512}
critic: {<<: *trained, enable: null, fsdp: *fsdp, model: {path: Qwen/Qwen3-4B}}
actor_rollout_ref:
  hybrid_engine: true
  model: {path: Qwen/Qwen3-4B, lora_rank: 0, lora: {rank: 0}}
  actor: {<<: *trained, fsdp_config: *fsdp, use_kl_loss: false, ulysses_sequence_parallel_size: 1}
  ref: {strategy: fsdp, megatron: *megatron, fsdp_config: {<<: *fsdp, forward_only: true},
        log_prob_use_dynamic_bsz: false, log_prob_max_token_len_per_gpu: 4096}
  rollout: {name: vllm, n: 4, tensor_model_parallel_size: 2, data_parallel_size: 1, max_model_len: null}
"""
SKYRL = """
role: &role
  {model: {path: null, lora: {rank: 0}}, sequence_parallel_size: 1, megatron_config: *megatron,
   fsdp_config: {fsdp_size: -1, cpu_offload: false}}
trainer:
  strategy: fsdp
  max_prompt_length: 512
  algorithm: {advantage_estimator: grpo, use_kl_loss: true, use_kl_in_reward: false}
  placement: {policy_num_nodes: 1, policy_num_gpus_per_node: 8, ref_num_nodes: 1, ref_num_gpus_per_node: 8,
              critic_num_nodes: 1, critic_num_gpus_per_node: 8}
  policy: {<<: *role, model: {path: Qwen/Qwen2.5-7B-Instruct, lora: {rank: 0}}}
  ref: *role
  critic: *role
generator:
  n_samples_per_prompt: 4
  sampling_params: {max_generate_length: 1024}
  inference_engine: {run_engines_locally: true, backend: vllm, tensor_parallel_size: 1, expert_parallel_size: 1}
"""
SHORT = {
    "A.": "actor_rollout_ref.actor.",
    "F.": "actor_rollout_ref.actor.fsdp_config.",
    "G.": "actor_rollout_ref.actor.megatron.",
    "M.": "actor_rollout_ref.model.",
    "K.": "actor_rollout_ref.ref.",
    "R.": "actor_rollout_ref.rollout.",
    "E.": "generator.inference_engine.",
    "P.": "trainer.policy.",
    "TP": "tensor_model_parallel_size",
    "PP": "pipeline_model_parallel_size",
    "EP": "expert_model_parallel_size",
    "SP": "ulysses_sequence_parallel_size",
}
MEGATRON, MOE = "A.strategy=megatron", "A.strategy=megatron M.path=Qwen/Qwen3-30B-A3B"
OLDER = "trainer.use_legacy_worker_impl=auto"
PPO = "algorithm.adv_estimator=gae trainer.n_gpus_per_node=4"
TABLES = {VerlRun: yaml.safe_load(ENGINES + VERL), SkyRLRun: yaml.safe_load(ENGINES + SKYRL)}


def spelt(text):
    for short, long in SHORT.items():
        text = text.replace(short, long)
    return text


def checked(stack, overrides, **options):
    """The warnings, each as one line, and what was left out."""
    config = copy.deepcopy(TABLES[stack])
    for key, _, value in (word.partition("=") for word in overrides.split()):
        config = with_value(config, as_path(spelt(key)), value if value == "???" else yaml.safe_load(value))
    run = stack(config, **{"gpu": "B300"} | options)
    found = [f"{m.code} {m.keys[0]}: {m.message}; {m.hint}" for m in messages_of(run, ROLE_CHECKS)]
    return found, [gap.what for gap in run.gaps.asked_for]


@pytest.mark.parametrize(
    ("stack", "overrides", "expected"),
    [
        (SkyRLRun, "P.model.path=null", "fails-at-launch P.model.path: there is no model to train"),
        (VerlRun, "R.TP=3", "fails-at-launch R.TP: TP = 3 does not divide the 8 GPUs; set R.TP to 2 or 4"),
        (VerlRun, "trainer.n_gpus_per_node=1", "R.TP: TP = 2 does not divide the 1 GPU; set R.TP to 1"),
        (VerlRun, "R.data_parallel_size=8", "TP = 2 x data_parallel_size = 8 does not divide the 8 GPUs"),
        (VerlRun, "R.TP=8 M.path=Qwen/Qwen2.5-7B", "the model's 28 attention heads; set R.TP to 4"),
        (VerlRun, "R.expert_parallel_size=2", "does not divide a dense model"),
        (VerlRun, "A.SP=3", "A.SP: SP = 3 does not divide the 8 GPUs"),
        (VerlRun, "F.SP=4 M.path=Qwen/Qwen2.5-0.5B", "F.SP: SP = 4 does not divide the model's 14 attention heads"),
        (VerlRun, "A.use_kl_loss=true K.SP=3", "K.SP: "),
        (VerlRun, "A.use_kl_loss=true K.SP=3 A.SP=3", "A.SP: "),
        (VerlRun, "critic.enable=true critic.fsdp.SP=3", "critic.fsdp.SP: "),
        (VerlRun, "F.fsdp_size=3", "fsdp_size = 3 does not divide the 8 GPUs"),
        (VerlRun, f"{MEGATRON} G.TP=4 G.context_parallel_size=4", "TP = 4 x context_parallel_size = 4 does not"),
        (VerlRun, f"{MEGATRON} G.PP=8", "the model's 36 layers; set G.PP to 4"),
        (VerlRun, f"{MEGATRON} G.PP=4 G.virtual_PP=2", "x virtual_PP = 2 does not divide the model's 36 layers"),
        (VerlRun, f"{MEGATRON} G.EP=2", "a dense model"),
        (VerlRun, f"{MOE} G.EP=8 G.TP=2", "EP = 8 x TP = 2 does not divide the 8 GPUs"),
        (VerlRun, f"{MOE} G.EP=6 trainer.nnodes=3 R.n=3", "the model's 128 experts"),
        (VerlRun, "A.ppo_mini_batch_size=1 A.use_dynamic_bsz=true", "4 sequences cannot give each of 8 data-parallel"),
        (VerlRun, f"A.ppo_mini_batch_size=1 {OLDER}", "set A.ppo_mini_batch_size to 4"),
        (VerlRun, "A.ppo_mini_batch_size=5 A.use_dynamic_bsz=true", "an equal share"),
        (VerlRun, "A.ppo_mini_batch_size=6", "whole micro-batches of 2; set A.ppo_mini_batch_size to 4 or 8"),
        (VerlRun, f"A.ppo_mini_batch_size=6 A.use_dynamic_bsz=true {OLDER}", "whole micro-batches of 2"),
        (VerlRun, "critic.enable=true critic.ppo_mini_batch_size=1", "critic.ppo_mini_batch_size: "),
        (VerlRun, "A.use_dynamic_bsz=true data.max_response_length=4096", "set A.ppo_max_token_len_per_gpu to 4608"),
        (VerlRun, "R.max_model_len=50000", "fails-at-launch R.max_model_len: the engine refuses"),
        (VerlRun, "data.max_response_length=40960", "mismatch data.max_response_length: prompt and answer may"),
        (VerlRun, "R.n=1", "wasted-run R.n: in a group of one, grpo has nothing"),
        (SkyRLRun, "E.tensor_parallel_size=8", "28 attention heads; set E.tensor_parallel_size to 4"),
        (SkyRLRun, "P.sequence_parallel_size=8", "P.sequence_parallel_size: "),
        (SkyRLRun, "trainer.ref.sequence_parallel_size=8", "28 attention heads"),
        (SkyRLRun, "trainer.critic.model.path=a/b trainer.critic.sequence_parallel_size=3", "the 8 GPUs"),
        (SkyRLRun, "trainer.strategy=megatron P.megatron_config.PP=8", "the model's 28 layers"),
        (SkyRLRun, "E.engine_init_kwargs.max_model_len=40000", "context of 32,768 tokens"),
        (SkyRLRun, "generator.n_samples_per_prompt=1", "wasted-run generator.n_samples_per_prompt: "),
    ],
)
def test_a_mistake_gets_one_warning(stack, overrides, expected):
    [found], _ = checked(stack, overrides)
    assert spelt(expected) in found


@pytest.mark.parametrize(
    ("stack", "overrides"),
    [
        (VerlRun, ""),
        (VerlRun, "R.TP=8 M.path=Qwen/Qwen2.5-3B"),  # Its two KV heads are copied.
        (VerlRun, "R.TP=8 M.path=Qwen/Qwen2.5-7B R.engine_kwargs.sglang.enable_dp_attention=true"),
        (VerlRun, "K.SP=3 critic.fsdp.SP=3 G.TP=3"),
        (VerlRun, "A.use_kl_loss=true K.SP=3 M.lora_rank=8"),
        (VerlRun, "F.fsdp_size=12"),
        (VerlRun, f"{MOE} G.EP=8 G.TP=2 G.expert_tensor_parallel_size=1"),
        (VerlRun, "A.ppo_mini_batch_size=1 A.SP=4"),
        (VerlRun, f"A.ppo_mini_batch_size=5 {OLDER}"),
        (VerlRun, "A.ppo_mini_batch_size=6 A.use_dynamic_bsz=true"),
        (VerlRun, "A.use_dynamic_bsz=true data.max_response_length=4096 A.SP=2"),
        (VerlRun, "R.n=1 algorithm.adv_estimator=reinforce_plus_plus"),
        (VerlRun, "R.n=1 distillation.enabled=true"),
        (SkyRLRun, ""),
        (SkyRLRun, "E.tensor_parallel_size=8 E.run_engines_locally=false"),
    ],
)
def test_a_sound_run_is_checked_whole(stack, overrides):
    assert checked(stack, overrides) == ([], [])


@pytest.mark.parametrize(
    ("overrides", "left_out"),
    [
        ("M.path=unknown/model R.TP=8", "the model's shape"),
        (f"{MEGATRON} G.PP=8 M.override_config.num_hidden_layers=8", "the model's shape"),
        ("trainer.nnodes=??? R.TP=16", "trainer.nnodes"),
        ("algorithm={use_kl_in_reward} R.n=1", "algorithm.adv_estimator"),
        ("A.strategy=veomni A.SP=3", "the trainer's sizes"),
        (f"{MEGATRON} G.PP=8 G.extra.num_layers_in_last_pipeline_stage=1", "the pipeline's stages"),
        ("R.max_model_len=50000 M.override_config.max_position_embeddings=50000", "the model's context"),
        ("M.path=Qwen/Qwen2.5-14B-Instruct", "the model's context"),
    ],
)
def test_what_is_not_known_is_named_and_not_assumed(overrides, left_out):
    assert checked(VerlRun, overrides) == ([], [left_out])


def test_a_missing_fact_stops_only_what_needs_it():
    assert "8 GPUs" in checked(VerlRun, "M.path=unknown/model R.TP=3")[0][0]
    assert "32 attention heads" in checked(VerlRun, "trainer.nnodes=??? R.TP=3")[0][0]
    assert checked(VerlRun, "", gpu=None) == ([], ["memory"])


@pytest.mark.parametrize("value", ["null", "0", "-3", "two", "[1]", "1000000000000"])
@pytest.mark.parametrize("key", ["G.TP", "G.PP", "G.EP", "R.TP", "R.n", "trainer.nnodes", "M.path", "A.strategy"])
def test_an_odd_value_is_left_to_the_stack(key, value):
    assert checked(VerlRun, f"{MEGATRON} {key}={value}")[0] == []


def test_a_given_shape_is_that_of_the_trained_model(write):
    file = write("config.json", json.dumps({"model_type": "qwen3", "num_attention_heads": 7}))
    assert "7 attention heads" in checked(VerlRun, "M.path=/models/mine", model_config=file)[0][0]


@pytest.mark.parametrize(
    ("stack", "overrides", "bytes_each"),
    [
        (VerlRun, "", 16 / 8),
        (VerlRun, "A.use_kl_loss=true", 16 / 8),
        (VerlRun, "F.param_offload=true F.optimizer_offload=true F.offload_policy=true", 16 / 8),
        (VerlRun, "A.strategy=fsdp2 F.offload_policy=true A.use_kl_loss=true", 0),
        (VerlRun, "F.fsdp_size=2 F.model_dtype=bf16", 8 / 2),
        (VerlRun, "A.optim.optimizer=SGD", 8 / 8),
        (VerlRun, "M.lora_rank=16", 4 / 8),
        (VerlRun, PPO, (16 + 12) / 4),
        (VerlRun, f"{PPO} critic.fsdp.optimizer_offload=true F.optimizer_offload=true", (16 + 4) / 4),
        (VerlRun, f"{MEGATRON} G.TP=2", 4 / 2 + 12 / 8),
        (VerlRun, f"{MEGATRON} A.use_kl_loss=true K.strategy=megatron", 4 + 12 / 8 + 2),
        (VerlRun, f"{MEGATRON} G.PP=2 A.optim.extra.optimizer_cpu_offload=true", 4 / 2),
        (SkyRLRun, "P.model.path=Qwen/Qwen3-4B trainer.critic.model.path=Qwen/Qwen3-4B", 16 / 8),
        (SkyRLRun, "P.model.path=Qwen/Qwen3-4B P.fsdp_config.cpu_offload=true", 2 / 8),  # The reference model.
    ],
)
def test_the_floor_follows_the_sharding_and_the_offloading(stack, overrides, bytes_each):
    gib = 4.022e9 * bytes_each / 2**30
    assert checked(stack, overrides, gpu=round(gib + 0.1, 2)) == ([], [])
    if gib:
        assert f"needs at least {gib:.1f} GiB" in checked(stack, overrides, gpu=round(gib - 0.1, 2))[0][0]
