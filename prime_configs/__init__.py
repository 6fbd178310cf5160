"""Typed, slim configs for RL and SFT post-training. Each name is imported when it is first used."""

TYPE_CHECKING = False  # Type checkers know this name, and importing it from `typing` takes milliseconds.

if TYPE_CHECKING:
    from prime_configs.checking.checker import Checker as Checker
    from prime_configs.checking.named_configs import NamedConfig as NamedConfig
    from prime_configs.checking.named_configs import find_config as find_config
    from prime_configs.checking.named_configs import list_configs as list_configs
    from prime_configs.checking.result import Result as Result
    from prime_configs.commands.app.cli import cli as cli
    from prime_configs.core.config import BaseConfig as BaseConfig
    from prime_configs.core.config import Explanation as Explanation
    from prime_configs.core.config import Options as Options
    from prime_configs.core.errors.diagnostic import ConfigError as ConfigError
    from prime_configs.core.errors.diagnostic import ConfigWarning as ConfigWarning
    from prime_configs.core.errors.diagnostic import Diagnostic as Diagnostic
    from prime_configs.core.errors.fix import Fix as Fix
    from prime_configs.core.extension import extend as extend
    from prime_configs.core.relations import Follows as Follows
    from prime_configs.core.relations import Names as Names
    from prime_configs.core.rules import Outcomes as Outcomes
    from prime_configs.core.rules import derive as derive
    from prime_configs.core.rules import reject as reject
    from prime_configs.core.rules import sets as sets
    from prime_configs.core.rules import warn as warn
    from prime_configs.core.shorthands import Moved as Moved
    from prime_configs.core.shorthands import Removed as Removed
    from prime_configs.launch.checks.runner import check_launch as check_launch
    from prime_configs.launch.resuming import resume_conflicts as resume_conflicts
    from prime_configs.loading.compose import compose as compose
    from prime_configs.loading.loader import Report as Report
    from prime_configs.loading.loader import check as check
    from prime_configs.loading.loader import load as load
    from prime_configs.loading.loader import loads as loads
    from prime_configs.loading.loader import override as override
    from prime_configs.loading.saving.dump import dump as dump
    from prime_configs.loading.saving.dump import dumps as dumps
    from prime_configs.loading.settings_source import LayeredSettingsSource as LayeredSettingsSource
    from prime_configs.migrations.migrate import Migration as Migration
    from prime_configs.migrations.migrate import migrate as migrate
    from prime_configs.releases import resolve_renderer as resolve_renderer
    from prime_configs.releases.v0_5_1 import EnvServerConfig as EnvServerConfig
    from prime_configs.releases.v0_5_1 import InferenceConfig as InferenceConfig
    from prime_configs.releases.v0_5_1 import OrchestratorConfig as OrchestratorConfig
    from prime_configs.releases.v0_5_1 import RLConfig as RLConfig
    from prime_configs.releases.v0_5_1 import SFTConfig as SFTConfig
    from prime_configs.releases.v0_5_1 import TrainerConfig as TrainerConfig
    from prime_configs.releases.v0_5_1.renderers import AutoRendererConfig as AutoRendererConfig
    from prime_configs.releases.v0_5_1.renderers import BaseRendererConfig as BaseRendererConfig
    from prime_configs.releases.v0_5_1.renderers import DeepSeekV3RendererConfig as DeepSeekV3RendererConfig
    from prime_configs.releases.v0_5_1.renderers import DefaultRendererConfig as DefaultRendererConfig
    from prime_configs.releases.v0_5_1.renderers import GLM5RendererConfig as GLM5RendererConfig
    from prime_configs.releases.v0_5_1.renderers import GLM45RendererConfig as GLM45RendererConfig
    from prime_configs.releases.v0_5_1.renderers import GLM51RendererConfig as GLM51RendererConfig
    from prime_configs.releases.v0_5_1.renderers import GptOssRendererConfig as GptOssRendererConfig
    from prime_configs.releases.v0_5_1.renderers import KimiK2RendererConfig as KimiK2RendererConfig
    from prime_configs.releases.v0_5_1.renderers import KimiK25RendererConfig as KimiK25RendererConfig
    from prime_configs.releases.v0_5_1.renderers import LagunaXS2RendererConfig as LagunaXS2RendererConfig
    from prime_configs.releases.v0_5_1.renderers import MiniMaxM2RendererConfig as MiniMaxM2RendererConfig
    from prime_configs.releases.v0_5_1.renderers import Nemotron3RendererConfig as Nemotron3RendererConfig
    from prime_configs.releases.v0_5_1.renderers import Qwen3RendererConfig as Qwen3RendererConfig
    from prime_configs.releases.v0_5_1.renderers import Qwen3VLRendererConfig as Qwen3VLRendererConfig
    from prime_configs.releases.v0_5_1.renderers import Qwen35RendererConfig as Qwen35RendererConfig
    from prime_configs.releases.v0_5_1.renderers import Qwen36RendererConfig as Qwen36RendererConfig
    from prime_configs.releases.v0_5_1.renderers import RendererConfig as RendererConfig
    from prime_configs.stacks.schema_for import schema_for as schema_for
    from prime_configs.tools.diff.diff import diff as diff
    from prime_configs.tools.explain.explain import explain as explain
    from prime_configs.tools.instantiate.instantiate import instantiate as instantiate
    from prime_configs.tools.json_schema import json_schema as json_schema
    from prime_configs.tools.keys.search import KeyInfo as KeyInfo
    from prime_configs.tools.keys.search import find_keys as find_keys
    from prime_configs.tools.renderers import create_renderer as create_renderer
    from prime_configs.tools.sweep.sweep import sweep as sweep

__version__ = "0.3.0"

_NAMES_BY_MODULE = {
    "checking.checker": "Checker",
    "checking.named_configs": "NamedConfig find_config list_configs",
    "checking.result": "Result",
    "commands.app.cli": "cli",
    "core.config": "BaseConfig Explanation Options",
    "core.errors.diagnostic": "ConfigError ConfigWarning Diagnostic",
    "core.errors.fix": "Fix",
    "core.extension": "extend",
    "core.relations": "Follows Names",
    "core.rules": "Outcomes derive reject sets warn",
    "core.shorthands": "Moved Removed",
    "launch.checks.runner": "check_launch",
    "launch.resuming": "resume_conflicts",
    "loading.compose": "compose",
    "loading.loader": "Report check load loads override",
    "loading.saving.dump": "dump dumps",
    "loading.settings_source": "LayeredSettingsSource",
    "migrations.migrate": "Migration migrate",
    "releases": "resolve_renderer",
    "releases.v0_5_1": "EnvServerConfig InferenceConfig OrchestratorConfig RLConfig SFTConfig TrainerConfig",
    "releases.v0_5_1.renderers": (
        "AutoRendererConfig BaseRendererConfig DeepSeekV3RendererConfig DefaultRendererConfig "
        "GLM45RendererConfig GLM51RendererConfig GLM5RendererConfig GptOssRendererConfig "
        "KimiK25RendererConfig KimiK2RendererConfig LagunaXS2RendererConfig MiniMaxM2RendererConfig "
        "Nemotron3RendererConfig Qwen35RendererConfig Qwen36RendererConfig Qwen3RendererConfig "
        "Qwen3VLRendererConfig RendererConfig "
    ),
    "stacks.schema_for": "schema_for",
    "tools.diff.diff": "diff",
    "tools.explain.explain": "explain",
    "tools.instantiate.instantiate": "instantiate",
    "tools.json_schema": "json_schema",
    "tools.keys.search": "KeyInfo find_keys",
    "tools.renderers": "create_renderer",
    "tools.sweep.sweep": "sweep",
}
_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = __import__(f"{__name__}.{_MODULES[name]}", fromlist=[name])
        return globals().setdefault(name, getattr(module, name))

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
