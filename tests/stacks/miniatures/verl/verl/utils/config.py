import ray
from hydra.utils import instantiate


def omega_conf_to_dataclass(config):
    return instantiate(config, _convert_="partial")


def validate_config(config, use_reference_policy, use_critic):
    if ray.is_initialized():
        raise SystemExit("there is no cluster here")
    gpus = config.trainer.n_gpus_per_node * config.trainer.nnodes
    rollouts = config.data.train_batch_size * config.actor_rollout_ref.rollout.n
    assert rollouts % gpus == 0, "the rollouts do not spread evenly"
    actor = omega_conf_to_dataclass(config.actor_rollout_ref.actor)
    actor.validate(config.trainer.nnodes, config.data.train_batch_size)
    if use_critic and config.critic.micro_batch_size is None:
        raise ValueError("the critic needs a micro-batch")
    print("all is well")
