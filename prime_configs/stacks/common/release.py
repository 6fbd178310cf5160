"""The tree of verl, SkyRL, NeMo Gym or MaxText as a release. Its kinds are its programs."""

import functools
import importlib.util
import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import shortened
from prime_configs.foreign.process import Worker
from prime_configs.loading.formats.text_files import read_text
from prime_configs.releases import Launch
from prime_configs.stacks.common.setup import StackSetup
from prime_configs.stacks.imports import Imports
from prime_configs.stacks.prime_rl.installed import editable_folders, site_folders
from prime_configs.stacks.source_tree import SourceTree

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig


class StackTree(SourceTree):
    """The stack at `root`, which is its repository or a folder of installed packages. Raises ConfigError."""

    def __init__(self, name: str, root: str, stack: type[StackSetup], imports: Imports) -> None:
        if not all(map(importlib.util.find_spec, ("hydra", "omegaconf", "yaml"))):
            hint = "install them with: pip install 'prime-configs[stacks]'"
            raise ConfigError.of("missing-extra", f"running {stack.title}'s code needs Hydra and PyYAML", hint=hint)
        sites = site_folders(root)
        is_repository = any(os.path.exists(os.path.join(root, file)) for file in ("pyproject.toml", "setup.py", ".git"))
        own = [os.path.normpath(os.path.join(root, folder)) for folder in stack.folders] if is_repository else []
        editable = (folder for site in sites for folder in editable_folders(site))
        paths, installed = (*own, *imports.paths), (*sites, *editable) if is_repository else (root,)
        self.stack = stack(paths, installed, imports.real, root=root)
        super().__init__(name, stack.programs, root, Worker(self.stack, f"the code of {name}"))
        self.dialect, self._folders = stack.dialect, own or installed
        self.sign = stack.sign
        self._root_class = functools.cache(self._new_root_class)  # type: ignore[method-assign]

    @property
    def roots(self) -> Sequence[str]:  # type: ignore[override]
        return [os.path.relpath(folder) for folder in self._folders]  # The working folder may change while it is open.

    @property
    def is_prime_rl(self) -> bool:
        return False

    def schema(self, kind: str) -> "type[BaseConfig]":
        if not (kind.endswith(".py") or self.stack.file_of(kind)):
            return super().schema(kind)
        with self._lock():
            return self._root_class(kind)

    def is_a_config(self, text: str) -> bool:
        return bool(re.search(self.stack.file_sign, text, re.MULTILINE))

    def declared_keys(self, kind: str) -> "type[BaseConfig]":
        from prime_configs.stacks.common.composed_keys import composed_keys

        if self.stack.keys_of:
            return self.mirrors.of(self.worker.number_of(self.stack.keys_of))
        return composed_keys(self, kind) if self.dialect else self.schema(kind)

    def launched(self, program: str | None, launch: Launch) -> tuple[str | None, Sequence[str]]:
        from prime_configs.loading.dialects.hydra.command_line import is_hydra_line, program_in
        from prime_configs.loading.dialects.hydra.search_path import find_module

        words, file = list(launch.words), None
        start = program_in(words) if is_hydra_line(words) and words[0] != "-m" else int(words[:1] == ["@"])
        if start is not None and words[start + 1 :] and words[start] in ("-m", "--module"):
            module, words = words[start + 1], words[start + 2 :]
            if (file := find_module(module, ".py", self.roots)) is None:
                raise ConfigError.of("unreadable-file", "the release has no such module", origin=f"-m {module}")
        elif start is not None and words[start:] and words[start].endswith(".py"):
            paths = [os.path.join(root, words[start].removeprefix("@")) for root in ("", os.path.relpath(self.root))]
            file, words = next(filter(os.path.isfile, paths), None), words[start + 1 :]
            if file is None:
                raise ConfigError.of("unreadable-file", "there is no such file", file=paths[0])
        if file and (inside := re.search(rf".*(?<![^/]){self.stack.packages[0]}(/.+)\.py", file.replace(os.sep, "/"))):
            # It may have been found in another tree, which this one is compared with.
            file = self.stack.file_of(self.stack.packages[0] + inside[1].replace("/", ".")) or file
        file = file and os.path.relpath(file)
        words = words if self.dialect else _without_own_options(words, read_text(file).text if file else "")
        return self.stack.launched(self._module_of(file) if file else program, file, words)

    def gives_defaults(self, file: str | None) -> bool:
        folders = (os.path.join(folder, self.stack.defaults or "\0", "") for folder in self.stack.code_folders)
        return os.path.abspath(file or "").startswith(tuple(folders))

    def run_of(self, kind: str, config: "BaseConfig", **options: Any) -> Any:
        return self.stack.run_of(kind, config, **options)

    def prepare(self, kind: str | None) -> None:
        self.worker.start_importing(kind or self.kinds[0])
        super().prepare(kind)

    def _module_of(self, file: str) -> str:
        """The module that a file is in the tree or on the import path; otherwise the file, which is then not run."""
        real = os.path.realpath(file)
        folders = (os.path.realpath(folder) for folder in self.stack.code_folders)
        paths = [os.path.relpath(real, folder) for folder in folders if real.startswith(os.path.join(folder, ""))]
        return min(paths, key=len).removesuffix(".py").replace(os.sep, ".") if paths else file

    def _new_root_class(self, kind: str) -> "type[BaseConfig]":
        from prime_configs.core.config import Options
        from prime_configs.stacks.common.resolution import StackResolution

        return self.mirrors.subclass(
            self.worker.number_of(kind),
            __kind__=kind,
            __release__=self,
            __resolution__=StackResolution,
            __options__=Options(reads_none=False),
            __reads_none_itself__=True,
            __infers_words__=True,
            __has_omegaconf_flags__=self.stack.warns_of_misreads,
        )


def _without_own_options(words: list[str], source: str) -> list[str]:
    """The words that a program with this source hands to its loader. Raises ConfigError for a flag that it lacks."""
    kept, takes_value = [], False
    for word in words:
        name, equals, _ = word.partition("=")
        is_own = re.search(
            rf"""(add_argument|DEFINE_\w+|startswith)\(\s*["'](--)?{re.escape(name.lstrip("-"))}=?["']""", source
        )
        if word.startswith("--") and not is_own:
            hint = f"write {shortened(name.lstrip('-'))}=VALUE, without dashes"
            raise ConfigError.of("bad-flag", "an override is not a flag", origin=shortened(name), hint=hint)
        if not ((is_own and "." not in name) or (takes_value and not equals)):
            kept.append(word)
        takes_value = word.startswith("--") and not equals
    return kept
