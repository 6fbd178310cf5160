"""What a stack's module has to say of it: how its launches read, and which of its functions judge them."""

import dataclasses
import functools
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from prime_configs.foreign.setup import Setup
from prime_configs.loading.dialects import Dialect
from prime_configs.stacks.common.question import Question

if TYPE_CHECKING:
    from prime_configs.stacks.common.steps import Steps


@dataclasses.dataclass(frozen=True)
class StackSetup(Setup):
    """A stack, in the tree at `root`. A program is named by its module, or by its file if it is not theirs."""

    root: str = ""
    needed: tuple[str, ...] = ("hydra", "omegaconf", "antlr4", "yaml", "packaging")

    title: ClassVar[str]
    packages: ClassVar[tuple[str, ...]]
    """The packages that are its own code."""
    folders: ClassVar[tuple[str, ...]] = ("",)
    """Where those are in its repository."""
    programs: ClassVar[tuple[str, ...]]
    """Its main programs. The first is for a launch that names none."""
    sign: ClassVar[str | None] = None
    """What the source of a program has, if that loads a config."""
    file_sign: ClassVar[str] = "(?!)"
    """What the text of a YAML file has, if that is a config of this stack."""
    dialect: ClassVar[Dialect | None] = None
    keys_of: ClassVar[str | None] = None
    """The class whose fields `keys` lists, if neither a program nor its files declare any."""
    warns_of_misreads: ClassVar[bool] = False
    """Its loader takes an override as OmegaConf reads it, so `key=None` is text."""
    defaults: ClassVar[str | None] = None
    """The folder whose files give the defaults, from the folder of its packages."""

    def is_part_of_it(self, package: str, importer: str) -> bool:
        return package in self.packages and any(os.path.isdir(os.path.join(one, package)) for one in self.installed)

    @property
    def code_folders(self) -> tuple[str, ...]:
        return (*self.paths, *self.installed)

    def file_of(self, module: str) -> str | None:
        files = (os.path.join(folder, *module.split(".")) + ".py" for folder in self.code_folders)
        return next(filter(os.path.isfile, files), None)

    def launched(self, program: str | None, file: str | None, words: Sequence[str]) -> tuple[str, Sequence[str]]:
        """The program that a launch runs, and its words as our composer takes them. Raises ConfigError."""
        return program or self.programs[0], words

    def run_of(self, program: str, config: Any, **options: Any) -> Any:
        """The facts of the run, for our own checks. None if there is no table of them."""
        return None

    # The rest runs in the worker.

    def config_class(self, program: str) -> type | None:
        """Import what judges a program's launches. Returns its config class, or None if it has none."""
        raise NotImplementedError

    def judge(self, steps: "Steps", cls: Any, question: Question) -> Any:
        """Run the program's start-up code, step by step. Returns its config object, if it has a config class."""
        raise NotImplementedError

    def class_named(self, name: str) -> type:
        return super().class_named(name) if ":" in name else _imported(self, name)[0]

    def build(self, cls: type, table: dict[str, Any], scratch: str) -> Any:
        from prime_configs.foreign.worker.imports import SourceLoader
        from prime_configs.foreign.worker.redirection import redirected
        from prime_configs.stacks.common.arguments import unknown_arguments
        from prime_configs.stacks.common.program import program_at
        from prime_configs.stacks.common.steps import AnyKeys, Steps

        question = Question(**table)
        steps, built = Steps(question, cls), None
        if failure := _imported(self, question.program)[1]:
            steps.leave_out("the launch", failure)
        else:
            with redirected(scratch):
                built = self.judge(steps, cls, question)
                if not steps.refusals and (file := self.file_of(question.program)):
                    steps.events += unknown_arguments(program_at(question.program, file), built, self.packages)
        for module, why in (SourceLoader.broken or {}).items():
            steps.leave_out(f"any rule in {module}", f"it does not import without its packages ({why})")
        steps.finish(has_result=cls is AnyKeys or built is not None)
        return AnyKeys.model_validate(question.table) if cls is AnyKeys else built


@functools.cache
def _imported(setup: StackSetup, program: str) -> tuple[type, str | None]:
    """A program's config class, and why its code cannot be run here, if it cannot."""
    from prime_configs.foreign.classes import raised_at, worded
    from prime_configs.foreign.description import has_fields
    from prime_configs.foreign.worker.imports import SourceLoader
    from prime_configs.stacks.common.steps import AnyKeys

    SourceLoader.broken = SourceLoader.broken or {}  # Most of what a program imports plays no part in validation.
    if program.endswith(".py"):
        return AnyKeys, f"{program} is not in the tree, so it is not run; name its folder with --import-path"
    try:
        if has_fields(cls := setup.config_class(program) or AnyKeys):
            return cls, None
        return AnyKeys, f"the config class of {program} does not import without its packages"
    except SyntaxError:
        raise
    except (Exception, SystemExit) as error:
        return AnyKeys, f"{program} does not import without its packages: {worded(error)}, at {raised_at(error)}"
