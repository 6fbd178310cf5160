"""The card and the model's config that the settings or the project name."""

from collections.abc import Callable
from typing import Any

from prime_configs.checking.projects import Project
from prime_configs.checking.settings import Settings
from prime_configs.checking.usage import UsageError
from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import printable
from prime_configs.launch.gpus import gpu_named
from prime_configs.launch.models.lookup import read_shape


def gpu_and_model_config(settings: Settings, project: Project) -> dict[str, Any]:
    """The card and the model's config, as keywords for `check_launch`. Raises UsageError if one cannot be read."""

    def chosen(name: str, setting: object, read: Callable[[Any], object]) -> Any:
        option = getattr(settings, name.replace("-", "_"))
        value = setting if option is None else option
        try:
            if value is not None:
                read(value)
        except ConfigError as error:
            first, source = error.diagnostics[0], f"{project.file}: {name}" if option is None else f"--{name}"
            reason = "; ".join(filter(None, (first.message, first.hint)))
            raise UsageError(printable(": ".join(filter(None, (source, first.place, reason))))) from None
        return value

    file = project.beside(project.model_config) if project.model_config else None
    return {"gpu": chosen("gpu", project.gpu, gpu_named), "model_config": chosen("model-config", file, read_shape)}
