import jax
from maxtext.configs import pyconfig


def setup_configs_and_devices(argv, *, config_class):
    config = pyconfig.initialize_pydantic(argv, config_class=config_class)
    if config.slices == 0:
        raise ValueError("a run needs a slice")
    if config.slices > len({device.slice_index for device in jax.devices()}):
        raise ValueError("the cluster is too small")
