"""verl's verdict: its `validate_config`, then the dataclasses and registered names that its workers need later."""

import importlib
import os
import sys
import types
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from prime_configs.core.paths import ABSENT, as_path, lookup
from prime_configs.stacks.common.question import Question
from prime_configs.stacks.common.setup import StackSetup

if TYPE_CHECKING:
    from prime_configs.stacks.common.steps import Steps

_BUILT_LATER = {
    "actor_rollout_ref.rollout": None,
    "actor_rollout_ref.model": None,
    "distillation": "distillation.enabled",
    "reward.reward_model.rollout": "reward.reward_model.enable",
}
"""The tables that a worker builds from their `_target_`, each with the key that switches it on."""
_ALGORITHMS = "verl.trainer.ppo.core_algos"
_REGISTERED = {
    "algorithm.adv_estimator": (_ALGORITHMS, "get_adv_estimator_fn"),
    "actor_rollout_ref.actor.policy_loss.loss_mode": (_ALGORITHMS, "get_policy_loss_fn"),
    "actor_rollout_ref.rollout.name": ("verl.workers.rollout.base", "get_rollout_class", "mode"),
    "reward.reward_manager.name": ("verl.experimental.reward_loop.reward_manager", "get_reward_manager_cls"),
}
"""The keys that name something: the function that looks it up, and the keys beside it that this takes too."""


class Verl(StackSetup):
    title, packages, dialect = "verl", ("verl",), "hydra"
    programs = ("verl.trainer.main_ppo",)
    sign = r"hydra\.main"
    file_sign = r"^(defaults|actor_rollout_ref):"
    defaults = os.path.join("verl", "trainer", "config")

    def launched(self, program: str | None, file: str | None, words: Sequence[str]) -> tuple[str, Sequence[str]]:
        is_a_primary = any(word == "@" or (word.endswith((".yaml", ".yml")) and "=" not in word) for word in words[:2])
        file = file or (None if is_a_primary else self.file_of(program or self.programs[0]))
        return program or self.programs[0], ["@", os.path.relpath(file), *words] if file else words

    def run_of(self, program: str, config: Any, **options: Any) -> Any:
        from prime_configs.stacks.verl.facts import VerlRun

        # Its other programs with these keys lay out their GPUs in ways of their own.
        return (
            VerlRun(config, **options) if program == self.programs[0] and hasattr(config, "actor_rollout_ref") else None
        )

    def config_class(self, program: str) -> None:
        import importlib.metadata

        from prime_configs.foreign.worker.placeholders import placeholder_module

        # Only the model's own files have this, and the one thing asked of it is that it names one architecture.
        placeholder_module("transformers").AutoConfig.from_pretrained = lambda *given, **options: _ModelFile()
        sys.modules["vllm.config.lora"] = None  # type: ignore[assignment]  # verl then has its own list of ranks.
        installed = importlib.metadata.version
        importlib.metadata.version = lambda name: "99.0" if name == "vllm" else installed(name)  # type: ignore[assignment]
        importlib.import_module("verl.utils.config")
        importlib.import_module("verl.workers.config")

    def judge(self, steps: "Steps", cls: Any, question: Question) -> None:
        from omegaconf import OmegaConf

        from prime_configs.stacks.common.program import program_at
        from prime_configs.stacks.common.steps import up_to_a_library

        if not steps.check_types():
            return
        program = program_at(question.program, self.file_of(question.program))
        if not ("validate_config" in program.statements and "actor_rollout_ref" in question.table):
            steps.leave_out("its start-up", "verl's validation is only for PPO's program, with its config")
            return
        config = OmegaConf.create(question.table)

        def validate() -> None:
            needs = (_needs(program[name], config) for name in ("need_reference_policy", "need_critic"))
            program["validate_config"](config, *needs)

        steps.run("verl's validation", validate)
        build = importlib.import_module("verl.utils.config").omega_conf_to_dataclass
        for key, switch in _BUILT_LATER.items():
            is_on = switch is None or lookup(question.table, switch) is True
            if is_on and lookup(question.table, f"{key}._target_") is not ABSENT:
                steps.run(key, build, at=as_path(key), answers=[[OmegaConf.select(config, key)]])
        if (loggers := lookup(question.table, "trainer.logger")) is not ABSENT:
            start = [importlib.import_module("verl.utils.tracking").Tracking, "project", "run", loggers]
            steps.run("the loggers", up_to_a_library, at=("trainer", "logger"), answers=[start], breaks_off=True)
        if lookup(question.table, "actor_rollout_ref.model.external_lib") not in (None, ABSENT):
            steps.leave_out("each registered name", "actor_rollout_ref.model.external_lib may register more")
            return
        for key, (module, function, *beside) in _REGISTERED.items():
            path = as_path(key)
            names = [lookup(question.table, (*path[:-1], name)) for name in (path[-1], *beside)]
            is_imported = lookup(question.table, (*path[:-1], "source")) == "importlib"
            if path in question.written and not is_imported:
                steps.run(key, _look_up, at=path, answers=[[module, function, *names]])


class _ModelFile(types.SimpleNamespace):
    architectures = ("placeholder",)


def _needs(function: Any, config: Any) -> bool:
    """Ask verl whether a launch needs a reference model or a critic."""
    if function.__code__.co_varnames[0] == "config":
        return bool(function(config))
    # An older verl goes by its workers, and its program adds one for these keys.
    return bool(config.algorithm.use_kl_in_reward or config.actor_rollout_ref.actor.use_kl_loss)


def _look_up(module: str, function: str, *names: str) -> None:
    """Look a name up in a registry, without importing the engine that it stands for."""
    from unittest import mock

    from prime_configs.foreign.worker.placeholders import placeholder

    registry = importlib.import_module(module)
    with mock.patch.object(registry, "importlib", placeholder("importlib"), create=True):
        getattr(registry, function)(*names)
