from maxtext.configs import pyconfig, types
from tunix import rollouts

raise SystemExit("importing this needs a TPU")


def get_rollout_kwargs_for_parallelism(config, devices):
    sizes = [config.rollout_data_parallelism, config.rollout_tensor_parallelism]
    if sizes.count(-1) > 1:
        raise ValueError("only one size can be worked out")
    if -1 not in sizes and sizes[0] * sizes[1] != devices:
        raise ValueError(f"the sizes do not use the {devices} devices")
    keywords = {}
    keywords["data_parallel_size"] = sizes[0]
    return keywords


def main(argv):
    config = pyconfig.initialize(argv, config_class=types.RLConfig)
    rollouts.RolloutConfig(
        temperature=1.0,
        chunk_size=2,
        **({"logprobs": True} if config.rl.agentic else {}),
        **get_rollout_kwargs_for_parallelism(config, 8),
    )
    rollouts.AliasedConfig(old_name=1)
    rollouts.OpenConfig(anything=1)
