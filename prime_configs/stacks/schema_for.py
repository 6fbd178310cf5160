"""`schema_for`, and the type that it has for each kind and release."""

# A name that is only known at run time may be a built-in one too, and then gets the type that allows any attribute.
# mypy: disable-error-code="overload-overlap"

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, overload

from prime_configs.stacks.imports import Imports
from prime_configs.stacks.opening import SHARED

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig
    from prime_configs.releases import v0_5_1, v0_8

    _V0_5_1 = Literal["0.5.1", "v0.5.1", "0.5.1.dev247", "v0.5.1.dev247"]
    _V0_8 = Literal["0.8", "v0.8", "0.8.0", "v0.8.0"]

    class CheckoutConfig(BaseConfig):
        """A config whose keys are only known at run time."""

        def __init__(self, /, **keys: Any) -> None: ...

        def __getattr__(self, name: str) -> Any: ...


@overload
def schema_for(kind: Literal["rl"], release: _V0_5_1 = ...) -> type[v0_5_1.RLConfig]: ...
@overload
def schema_for(kind: Literal["sft"], release: _V0_5_1 = ...) -> type[v0_5_1.SFTConfig]: ...
@overload
def schema_for(kind: Literal["trainer"], release: _V0_5_1 = ...) -> type[v0_5_1.TrainerConfig]: ...
@overload
def schema_for(kind: Literal["orchestrator"], release: _V0_5_1 = ...) -> type[v0_5_1.OrchestratorConfig]: ...
@overload
def schema_for(kind: Literal["inference"], release: _V0_5_1 = ...) -> type[v0_5_1.InferenceConfig]: ...
@overload
def schema_for(kind: Literal["env-server"], release: _V0_5_1 = ...) -> type[v0_5_1.EnvServerConfig]: ...
@overload
def schema_for(kind: Literal["rl"], release: _V0_8) -> type[v0_8.RLConfig]: ...
@overload
def schema_for(kind: Literal["sft"], release: _V0_8) -> type[v0_8.SFTConfig]: ...
@overload
def schema_for(kind: Literal["trainer"], release: _V0_8) -> type[v0_8.TrainerConfig]: ...
@overload
def schema_for(kind: Literal["orchestrator"], release: _V0_8) -> type[v0_8.OrchestratorConfig]: ...
@overload
def schema_for(kind: Literal["inference"], release: _V0_8) -> type[v0_8.InferenceConfig]: ...
@overload
def schema_for(kind: Literal["env-server"], release: _V0_8) -> type[v0_8.EnvServerConfig]: ...
@overload
def schema_for(
    kind: str,
    release: str | os.PathLike[str] = ...,
    *,
    import_paths: Iterable[str | os.PathLike[str]] = ...,
    real_imports: bool = ...,
) -> type[CheckoutConfig]: ...
def schema_for(
    kind: str,
    release: str | os.PathLike[str] = "0.5.1",
    *,
    import_paths: Iterable[str | os.PathLike[str]] = (),
    real_imports: bool = False,
) -> type[BaseConfig]:
    """The root class for a kind of config, such as rl, sft, trainer, orchestrator, inference or env-server.

    `release` is a built-in name, a checkout's `PATH`, or `PATH@REV`. For a checkout, `import_paths` are further
    folders with plugins, and `real_imports` uses installed packages in place of placeholders.
    """
    paths = [import_paths] if isinstance(import_paths, (str, os.PathLike)) else import_paths
    return SHARED.release(release, Imports(tuple(os.fspath(path) for path in paths), real_imports)).schema(kind)
