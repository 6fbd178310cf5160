"""Makes working renderers from our renderer configs. The `renderers` package is imported on first use."""

import importlib
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import shortened, shown, shown_key
from prime_configs.releases.common.renderer_rules import RendersPrompts
from prime_configs.releases.common.renderers import Renderer

_SKEW_HINT = "install the version of renderers that your release of prime-rl uses"


def create_renderer(config: BaseConfig, tokenizer: Any) -> Any:
    """A renderer of the `renderers` package, for a renderer's config or for an RL, SFT or orchestrator config.

    In a run's config, "auto" goes by the model that is named there; alone, it goes by the tokenizer's name.
    A variant of one's own is passed as it is to the class that is registered with `renderers` under its name.

    Raises ConfigError if the package is missing, or its installed version cannot do what the config says.
    """
    ours, package = _renderer_of(config), _package()
    real = _real_classes(package).get(ours.name)
    theirs = _converted(ours, real) if real else ours
    try:
        return package.create_renderer(tokenizer, theirs)
    except (ValueError, NotImplementedError) as error:
        message = f"{_installed()} cannot make the renderer {shown(ours.name)}: {shortened(str(error), 400)}"
        raise ConfigError.of("bad-value", message, hint=None if real else _SKEW_HINT) from error


def _renderer_of(config: BaseConfig) -> Renderer:
    holder = getattr(config, "orchestrator", config)
    if isinstance(holder, Renderer):
        return holder
    if not isinstance(holder, RendersPrompts):
        raise TypeError(f"{type(config).__name__} is not a renderer's config, and has none")
    if (renderer := holder.resolved_renderer()) is None:
        hint = 'add [renderer] with name = "auto"'
        raise ConfigError.of("missing-section", "this config has no renderer", path="renderer", hint=hint)
    return renderer


def _package() -> Any:
    try:
        return importlib.import_module("renderers")
    except ImportError as error:
        message = f"making a renderer needs the renderers package ({shortened(str(error))})"
        hint = "install it with: pip install 'prime-configs[renderers]'"
        raise ConfigError.of("missing-extra", message, hint=hint) from error


def _real_classes(package: Any) -> dict[str, type[BaseModel]]:
    union = get_args(package.RendererConfig)[0]
    return {cls.model_fields["name"].default: cls for cls in get_args(union)}


def _converted(ours: Renderer, real: type[BaseModel]) -> BaseModel:
    """Our renderer config as the package's. It tells unwritten keys from written ones, so they stay unwritten."""
    fields = type(ours).model_fields | real.model_fields
    values = {key: value for key, value in ours if key in ours.model_fields_set or value != fields[key].default}
    try:
        return real.model_validate(values)
    except ValidationError as error:
        diagnostics = []
        for details in error.errors():
            key = shown_key(details["loc"])
            reason = "it has no such option" if details["type"] == "extra_forbidden" else shortened(details["msg"], 400)
            message = f"{_installed()} refuses {key or 'the options'} of the renderer {shown(ours.name)}: {reason}"
            diagnostics.append(Diagnostic("error", "bad-value", message, key or None, hint=_SKEW_HINT))
        raise ConfigError(diagnostics) from error


def _installed() -> str:
    from importlib import metadata

    return next((f"renderers {found.version}" for found in metadata.distributions(name="renderers")), "renderers")
