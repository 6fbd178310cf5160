"""The table of facts of SkyRL's RL programs. It has no batch sizes, as SkyRL's own validation covers them."""

from prime_configs.launch.roles import RoleRun

_ENGINE, _ALGORITHM = "generator.inference_engine", "trainer.algorithm"


class SkyRLRun(RoleRun):
    may_lose_its_model = True

    def has(self, role: str) -> bool:
        if role == "ref":
            return bool(self.fact(f"{_ALGORITHM}.use_kl_loss") or self.fact(f"{_ALGORITHM}.use_kl_in_reward"))
        switch = f"{_ENGINE}.run_engines_locally" if role == "rollout" else "trainer.critic.model.path"
        return role == "actor" or bool(self.fact(switch))

    def places(self, role: str) -> dict[str, str]:
        name = role if role in ("ref", "critic") else "policy"
        own = f"trainer.{name}"
        return {
            "model": f"{own}.model.path trainer.policy.model.path",
            "lora": f"{own}.model.lora.rank",
            "nodes": "?" if role == "rollout" else f"trainer.placement.{name}_num_nodes",  # Engines claim their own.
            "gpus_per_node": f"trainer.placement.{name}_num_gpus_per_node",
            "strategy": f"{_ENGINE}.backend" if role == "rollout" else "trainer.strategy",
            "megatron": f"{own}.megatron_config",
            "sp": f"{own}.sequence_parallel_size",
            "shards": f"{own}.fsdp_config.fsdp_size",
            "tp": f"{_ENGINE}.tensor_parallel_size",
            "ep": f"{_ENGINE}.expert_parallel_size",
            "estimator": f"{_ALGORITHM}.advantage_estimator",
            "group": "generator.n_samples_per_prompt",
            "prompt": "trainer.max_prompt_length",
            "answer": "generator.sampling_params.max_generate_length",
            "max_model_len": f"{_ENGINE}.engine_init_kwargs.max_model_len?",
            "on_cpu": f"{own}.fsdp_config.cpu_offload",
        }
