import hydra
import ray
from verl.trainer.ppo.utils import need_critic, need_reference_policy
from verl.utils.config import validate_config


@hydra.main(config_path="config", config_name="ppo_trainer", version_base=None)
def main(config):
    validate_config(config, need_reference_policy(config), need_critic(config))
    ray.init()
