from maxtext.configs import types
from maxtext.utils import max_utils
from omegaconf import OmegaConf

USUAL_FILES = {
    "maxtext.trainers.post_train.rl.train_rl": "post_train/rl.yml",
}


def _load_config(file):
    return OmegaConf.load(file)


def _initialize_pydantic(argv, config_class=types.MaxTextConfig):
    keys = OmegaConf.to_container(OmegaConf.merge(_load_config(argv[1]), OmegaConf.from_cli(argv[2:])))
    for key in keys.keys() - config_class.model_fields.keys():
        raise ValueError(f"{key!r} is none of {list(config_class.model_fields)}")
    max_utils.maybe_initialize_jax_distributed_system(keys)
    return config_class(**keys)
