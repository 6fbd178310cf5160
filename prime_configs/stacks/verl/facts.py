"""The table of facts of verl's PPO trainer: where its revisions keep each thing that describes a run."""

from prime_configs.launch.roles import RoleRun

_WORKER = "actor_rollout_ref"


class VerlRun(RoleRun):
    def has(self, role: str) -> bool:
        if role == "critic":
            enabled = self.fact("critic.enable").get()
            return bool(self.fact("algorithm.adv_estimator").value == "gae" if enabled is None else enabled)
        if role == "ref" and not self.fact(self.places("actor")["lora"]):  # With LoRA, the actor's base serves.
            return bool(self.fact("algorithm.use_kl_in_reward") or self.fact(f"{_WORKER}.actor.use_kl_loss"))
        return role != "ref"

    def places(self, role: str) -> dict[str, str]:
        own, model = (role, "critic.model") if role == "critic" else (f"{_WORKER}.{role}", f"{_WORKER}.model")
        fsdp = self.fact(f"{own}.fsdp_config {own}.fsdp {own}.model.fsdp_config?").key or f"{own}.fsdp_config"
        strategy, step = self.fact(f"{own}.strategy?").get(), "log_prob_" if role == "ref" else ""
        engine = f"{own}.megatron" if strategy == "megatron" else fsdp
        pool = "trainer" if role != "rollout" or self.fact(f"{_WORKER}.hybrid_engine") else "rollout"
        return {
            "model": f"{model}.path",
            "lora": f"{model}.lora_rank {model}.lora.rank {model}.lora_adapter_path?",
            "nodes": f"{pool}.nnodes",
            "gpus_per_node": f"{pool}.n_gpus_per_node",
            "strategy": f"{own}.name" if role == "rollout" else f"{own}.strategy",
            # The critic shares the actor's process, and with it Megatron's groups.
            "megatron": f"{_WORKER}.actor.megatron" if role == "critic" else engine,
            "sp": f"{own}.ulysses_sequence_parallel_size {fsdp}.ulysses_sequence_parallel_size",
            "shards": f"{fsdp}.fsdp_size?",
            "tp": f"{own}.tensor_model_parallel_size",
            "dp": f"{own}.data_parallel_size?",
            "pp": f"{own}.pipeline_model_parallel_size?",
            "ep": f"{own}.expert_parallel_size?",
            "estimator": "?" if self.fact("distillation.enabled?") else "algorithm.adv_estimator",
            "group": f"{_WORKER}.rollout.n",
            "mini_batch": f"{own}.ppo_mini_batch_size" if role in ("actor", "critic") else "?",
            "micro_batch": f"{own}.ppo_micro_batch_size_per_gpu",
            "packs": f"{own}.{step}use_dynamic_bsz" if role != "rollout" else "?",
            "tokens": f"{own}.{step or 'ppo_'}max_token_len_per_gpu",
            "workers": "trainer.use_legacy_worker_impl?",
            "prompt": "data.max_prompt_length",
            "answer": "data.max_response_length",
            "max_model_len": f"{own}.max_model_len",
            "dtype": f"{fsdp}.model_dtype?",
            "optimizer": f"{own}.optim.optimizer?",
            "on_cpu": f"{fsdp}.forward_only " + f"{fsdp}.offload_policy" * (strategy == "fsdp2") + "?",
            "parks_weights": f"{engine}.param_offload",
            "parks_optimizer": f"{engine}.optimizer_offload",
        }
