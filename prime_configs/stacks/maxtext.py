"""MaxText's verdict: its loader, and for RL the set-up that needs no more of the cluster than a number of devices."""

import functools
import importlib
import math
import os
import re
import types
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import shown
from prime_configs.stacks.common.question import Question
from prime_configs.stacks.common.setup import StackSetup

if TYPE_CHECKING:
    from prime_configs.stacks.common.steps import Steps

_PARENT = "base_config"
_RL = "maxtext.trainers.post_train.rl.train_rl"
_LOADER = "maxtext.configs.pyconfig"
_DEVICE_SET_UP = "maxtext.utils.model_creation_utils"
_ROLLOUT_RULE = "get_rollout_kwargs_for_parallelism"
_FEW_DEVICES, _MANY_DEVICES = 8, 768


class MaxText(StackSetup):
    title, packages, folders = "MaxText", ("maxtext", "tunix"), ("src", "")
    programs = ("maxtext.trainers.pre_train.train", _RL)
    sign = r"(initialize\w*|setup_configs_and_devices)\(\s*(argv=)?(sys\.)?argv\s*[,)]"
    file_sign = rf"^{_PARENT}:"
    defaults = os.path.join("maxtext", "configs")

    def launched(self, program: str | None, file: str | None, words: Sequence[str]) -> tuple[str, Sequence[str]]:
        """The launch's file comes after its parents. Without one, it is the file that MaxText takes for the program."""
        from prime_configs.loading.layers import Document

        words = [word for word in words if word != "@"]
        given = words.pop(0) if words and words[0].endswith((".yml", ".yaml")) and "=" not in words[0] else None
        name = given or self._usual_file(program or self.programs[0])
        _, is_its_own, tail = name.rpartition("maxtext/configs/")
        found = self._find(name, os.path.join("src", name), *[self._own(tail.lstrip("/"))] * bool(is_its_own))
        if not found and (namesake := self._find(self._own(name), self._own(f"post_train/{name}"))):
            raise ConfigError.of(
                "unreadable-file", "there is no such file", file=name, hint=f"did you mean {namesake}?"
            )
        documents = [Document.read(found or name)]
        while isinstance(documents[0].data, dict) and isinstance(parent := documents[0].data.get(_PARENT), str):
            found = self._find(os.path.join(os.path.dirname(str(documents[0].file)), parent), self._own(parent))
            if found is None or os.path.realpath(found) in (os.path.realpath(str(one.file)) for one in documents):
                message = f"{shown(parent)} comes back to this file" if found else f"there is no file {shown(parent)}"
                raise ConfigError.of("bad-include", message, **documents[0].location((_PARENT,), True).details())
            documents.insert(0, Document.read(found))
        is_for_rl = any("rl" in (one.data or ()) for one in documents)
        files = [word for one in documents for word in ("@", str(one.file))]
        return program or (_RL if is_for_rl else self.programs[0]), [*files, *words]

    def _own(self, name: str) -> str:
        return os.path.relpath(os.path.join(os.path.dirname(self.file_of(_LOADER) or ""), name))

    def _find(self, *paths: str) -> str | None:
        from prime_configs.loading.formats.unsaved import is_file

        return next((os.path.normpath(path) for path in paths if is_file(path)), None)

    def _usual_file(self, program: str) -> str:
        from prime_configs.loading.formats.text_files import read_text

        listed = re.search(rf'"{re.escape(program)}": "(.+\.yml)"', read_text(self._own("pyconfig.py")).text)
        return self._own(listed[1] if listed else "base.yml")

    def config_class(self, program: str) -> type:
        from prime_configs.foreign.worker.placeholders import placeholder, placeholder_module

        placeholder_module("jax").custom_vjp = lambda *given, **options: placeholder("jax.custom_vjp")
        loader = importlib.import_module(_LOADER)
        loader.max_utils.maybe_initialize_jax_distributed_system = lambda keys: None
        with open(self.file_of(program) or "", encoding="utf-8") as source:
            is_for_rl = "RLConfig" in source.read()
        return loader.types.RLConfig if is_for_rl else loader.types.MaxTextConfig  # type: ignore[no-any-return]

    def judge(self, steps: "Steps", cls: Any, question: Question) -> Any:
        from unittest import mock

        from omegaconf import OmegaConf

        from prime_configs.foreign.worker.placeholders import placeholder_module
        from prime_configs.stacks.common.program import program_at

        loader, jax = importlib.import_module(_LOADER), placeholder_module("jax")
        load = getattr(loader, "_initialize_pydantic", None) or loader.initialize_pydantic
        options = {"config_class": cls} if "config_class" in load.__code__.co_varnames else {}
        argv = [self.file_of(question.program), self._own("base.yml"), *question.words]

        counts = [[_FEW_DEVICES]]

        def on(count: int, action: Callable[[], Any]) -> Any:
            def devices() -> list[Any]:
                counts[1:] = [[_MANY_DEVICES]]
                steps.leave_out(
                    "the device count", "only the cluster knows it, so the values that follow from it are made up"
                )
                return [types.SimpleNamespace(slice_index=at // _FEW_DEVICES, platform="tpu") for at in range(count)]

            jax.devices, jax.local_device_count = devices, lambda: 4
            with mock.patch.object(loader, "_load_config", lambda file: OmegaConf.create(question.table)):
                return action()

        config = steps.run(
            "MaxText's validation", lambda count: on(count, lambda: load(argv, **options)), answers=counts
        )
        program = program_at(question.program, self.file_of(question.program))
        if config is None or _ROLLOUT_RULE not in program.statements:
            return config
        steps.values = dict(config)
        sizes = math.prod(max(size, 1) for key, size in config if key.startswith("rollout_") and "parallelism" in key)
        steps.run("the rollout's layout", program[_ROLLOUT_RULE], answers=[[config, sizes], [config, 2 * sizes]])
        if file := self.file_of(_DEVICE_SET_UP):
            set_up = program_at(_DEVICE_SET_UP, file)
            set_up["pyconfig"] = types.SimpleNamespace(initialize_pydantic=lambda *given, **options: config)
            split = functools.partial(on, action=lambda: set_up["setup_configs_and_devices"](argv, **options))
            steps.run("the slices", split, answers=[[_FEW_DEVICES], [_MANY_DEVICES]], breaks_off=True)
        return config
