"""What the run of every stack has: its config, the card and model that the user named, and the facts that it lacks."""

import os
from collections.abc import Callable
from typing import Any

from prime_configs.core.paths import KeyPath
from prime_configs.launch.facts import Fact, Gaps
from prime_configs.launch.gpus import gpu_named
from prime_configs.launch.models.lookup import find_shape, read_shape
from prime_configs.launch.models.shape import ModelShape

_NAME_THE_SHAPE = "its config.json is in neither the Hugging Face cache nor our table; name it with --model-config"

GpuName = str | float | None
ModelConfigPath = str | os.PathLike[str] | None


class AnyRun:
    """The facts of one config. A subclass says where its stack keeps them."""

    is_built_in = False

    def __init__(
        self,
        config: Any,
        gpu: GpuName = None,
        model_config: ModelConfigPath = None,
        is_doubted: Callable[[KeyPath], bool] | None = None,
    ) -> None:
        self.config, self.gaps = config, Gaps(is_doubted)
        self.gpu = None if gpu is None else gpu_named(gpu)
        self._given_shape = None if model_config is None else read_shape(model_config)
        self._shapes: dict[str, ModelShape | None] = {}

    @property
    def model(self) -> Fact[str]:
        """The model that is trained, which `model_config` describes."""
        raise NotImplementedError

    def shape_of(self, model: Fact[str]) -> ModelShape:
        if self._given_shape and self.model.get_if_known() in (None, model.get_if_known()):
            return self._given_shape
        if model.value not in self._shapes:
            self._shapes[model.value] = find_shape(str(model.value))
        if shape := self._shapes[model.value]:
            return shape
        raise self.gaps.missing("the model's shape", _NAME_THE_SHAPE)

    @property
    def shape(self) -> ModelShape:
        return self.shape_of(self.model)
