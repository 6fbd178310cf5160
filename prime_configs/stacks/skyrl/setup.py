"""SkyRL's verdict: its program up to `ray.init`, then its trainer as far as that goes without a cluster."""

import contextlib
import dataclasses
import importlib
import inspect
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from prime_configs.stacks.common.question import Question
from prime_configs.stacks.common.setup import StackSetup

if TYPE_CHECKING:
    from prime_configs.stacks.common.steps import Steps

_BASE = "skyrl.train.entrypoints.main_base"


class SkyRL(StackSetup):
    title, packages, folders = "SkyRL", ("skyrl", "skyrl_gym"), ("", "skyrl-gym")
    programs = (_BASE, "skyrl.train.main_sft")
    sign = r"\.from_cli_overrides\("
    warns_of_misreads = True

    def run_of(self, program: str, config: Any, **options: Any) -> Any:
        from prime_configs.stacks.skyrl.facts import SkyRLRun

        return SkyRLRun(config, **options) if "generator" in type(config).model_fields else None

    def config_class(self, program: str) -> type:
        from prime_configs.stacks.common.steps import Reached

        loaded: list[Any] = []
        with contextlib.suppress(Reached), _launched(program, [], loaded, stops_at_loader=True) as main:
            main()
        if not loaded:
            raise LookupError("it has no main() that gets as far as from_cli_overrides")
        return loaded[0]  # type: ignore[no-any-return]

    def judge(self, steps: "Steps", cls: Any, question: Question) -> Any:
        from omegaconf import OmegaConf

        with contextlib.suppress(Exception):  # Its loader fails on the same word.
            steps.values = OmegaConf.to_container(OmegaConf.from_cli(question.words))  # type: ignore[assignment]
        if not steps.check_types():
            return None
        loaded: list[Any] = []

        def start() -> None:
            try:
                with _launched(question.program, question.words, loaded) as main:
                    main()
            finally:
                if loaded:
                    steps.values = dataclasses.asdict(loaded[-1])

        steps.run("SkyRL's validation", start)
        if loaded and not steps.refusals and _builds_the_usual_models(sys.modules[question.program]):
            steps.run("the experiment", _set_up, answers=[[loaded[-1]]], breaks_off=True)
            steps.run("the trainer", _build_models, answers=[[loaded[-1]]], breaks_off=True)
        return loaded[-1] if loaded else None


@contextlib.contextmanager
def _launched(program: str, words: list[str], loaded: list[Any], *, stops_at_loader: bool = False) -> Iterator[Any]:
    """The program's `main`, which ends where it would start Ray. `loaded` gets the config, or else its class."""
    from unittest import mock

    from prime_configs.foreign.worker.placeholders import placeholder_module
    from prime_configs.stacks.common.steps import stop

    def load(cls: Any, *given: Any, **options: Any) -> Any:
        loaded.append(cls if stops_at_loader else loaders[cls](cls, *given, **options))
        return stop() if stops_at_loader else loaded[-1]

    placeholder_module("ray").init = stop
    module = importlib.import_module(program)
    loaders = {cls: cls.from_cli_overrides.__func__ for cls in vars(module).values() if _has_a_loader(cls)}
    with contextlib.ExitStack() as patches:
        patches.enter_context(mock.patch.object(sys, "argv", [module.__file__, *words]))
        for name in ("initialize_ray",) * hasattr(module, "initialize_ray"):
            patches.enter_context(mock.patch.object(module, name, stop))
        for cls in loaders:
            patches.enter_context(mock.patch.object(cls, "from_cli_overrides", classmethod(load)))
        yield module.main


def _has_a_loader(cls: Any) -> bool:
    return dataclasses.is_dataclass(cls) and inspect.ismethod(getattr(cls, "from_cli_overrides", None))


def _builds_the_usual_models(module: Any) -> bool:
    """Whether a program trains, with an experiment and a trainer that set up their models as SkyRL's own do."""
    classes = [cls for cls in vars(module).values() if type(cls) is type]
    bases = {base for cls in classes for base in cls.__mro__}
    own = [base for base in bases if base.__name__ not in ("BasePPOExp", "RayPPOTrainer")]
    has_its_own_way = any({"run", "_setup_trainer", "get_tracker", "build_models"} & vars(base).keys() for base in own)
    return any(base.__name__ == "BasePPOExp" for base in bases) and not has_its_own_way


def _set_up(config: Any) -> None:
    """Pick the workers and the tracker, which comes before the engines start."""
    from prime_configs.stacks.common.steps import stop, up_to_a_library

    experiment = object.__new__(importlib.import_module(_BASE).BasePPOExp)
    vars(experiment).update(cfg=config, get_cfg_as_str=id, get_inference_client=stop, get_generator=stop)
    up_to_a_library(experiment._setup_trainer)


def _build_models(config: Any) -> None:
    from unittest import mock

    from prime_configs.foreign.worker.placeholders import placeholder

    module = importlib.import_module("skyrl.train.trainer")
    needed = [
        name for name, one in inspect.signature(module.RayPPOTrainer).parameters.items() if one.default is one.empty
    ]
    trainer = module.RayPPOTrainer(**dict.fromkeys(needed) | {"cfg": config})
    with mock.patch.object(module, "PPORayActorGroup", placeholder("PPORayActorGroup")):
        trainer.build_models(None, None, None)
