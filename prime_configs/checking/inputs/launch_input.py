"""The input of one launch: its words, and the files that they name."""

import functools
from collections.abc import Callable, Iterable, Sequence

from prime_configs.checking.inputs.kind import Detection, detect_kind
from prime_configs.checking.projects import Project
from prime_configs.core.config import BaseConfig
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.loading.dialects import Dialect
from prime_configs.loading.flags.parser import RootFile, Setting
from prime_configs.loading.layers import Document
from prime_configs.loading.loader import gather
from prime_configs.loading.markers import declares_base, is_marked_partial
from prime_configs.loading.stack import Stack
from prime_configs.releases import Release


class LaunchInput:
    """A launch line, whose files are read once however many schemas it is tried against.

    With `adds_bases`, an overlay stands on the bases that it declares, whether or not the line names them.
    `secrets` are those of the script around the line, which its variables may have put into any flag.
    """

    def __init__(
        self,
        words: Sequence[str],
        env_prefix: str | None = None,
        env_file: str | None = None,
        references: bool | None = None,
        *,
        adds_bases: bool = True,
        read: Callable[[str], Document] = Document.read,
        dialect: Dialect | None = None,
        roots: Sequence[str] = (),
        secrets: Iterable[str] = (),
    ) -> None:
        self.words, self.dialect, self._roots = list(words), dialect, roots
        self.project: Project | None = None
        """The project whose settings apply, once that is known."""
        self.documents: dict[str, Document] = {}
        """The files that have been read so far."""
        self._env_prefix, self._env_file, self._references = env_prefix, env_file, references
        self._adds_bases, self._read_anew, self._secrets = adds_bases, read, tuple(secrets)

    def stack(self, cls: type[BaseConfig], more_words: Sequence[str] = ()) -> Stack:
        stack, words = self._new_stack(cls), [*self.words, *more_words]
        return gather(
            stack, (), words, env_prefix=self._env_prefix, env_file=self._env_file, references=self._references
        )

    @functools.cached_property
    def untyped(self) -> Stack:
        """The merged keys, as far as they can be told without a schema."""
        return gather(self._new_stack(None), (), self.words)

    @property
    def named_files(self) -> list[str]:
        """The files on the line itself."""
        return [item.file for item in self.untyped.command_line.items if item.file is not None]

    @property
    def files(self) -> list[str]:
        """The bases that were added, and then the files on the line. What a dialect includes is left out."""
        merged = (layer.document.file for layer in self.untyped.layers if layer.document)
        named = self.named_files
        return named if self.dialect else [*(file for file in merged if file and file not in named), *named]

    @property
    def is_only_files(self) -> bool:
        """Whether the config is just the merge of its files, so that `untyped` has it as any schema would."""
        reads_more = self.dialect or self._references or (self._env_prefix, self._env_file) != (None, None)
        return not reads_more and all(isinstance(item, RootFile) for item in self.untyped.command_line.items)

    @property
    def has_declared_base(self) -> bool:
        return any(map(declares_base, self._texts))

    @property
    def is_marked_partial(self) -> bool:
        """Whether there are files, and each is marked as partial or stands on one that is."""
        return bool(self._texts) and all(is_marked_partial(text) or declares_base(text) for text in self._texts)

    def detect_kind(self, releases: Sequence[Release]) -> Detection:
        items = self.untyped.command_line.items
        # In `--dry-run @ rl.toml`, only a schema can tell that the file is not the flag's.
        switches = {item.words[0] for item in items if isinstance(item, Setting) and _is_switch(item, releases)}
        words = [word for word in self.words if word not in switches]
        stack = gather(self._new_stack(None), (), words) if switches else self.untyped
        first = next((layer.document.file for layer in stack.layers if layer.document and not layer.at), None)
        return detect_kind(stack.merged, first or "", releases)

    def read(self, path: str) -> Document:
        if path not in self.documents:
            self.documents[path] = self._read_anew(path)
        return self.documents[path]

    @property
    def _texts(self) -> list[str]:
        documents = (layer.document for layer in self.untyped.layers if layer.document)
        return [document.text for document in documents if not self.dialect or document.file in self.named_files]

    def _new_stack(self, cls: type[BaseConfig] | None) -> Stack:
        stack = Stack(cls, self.read, dialect=self.dialect)
        stack.adds_bases, stack.roots = self._adds_bases, self._roots
        stack.add_secrets(self._secrets)
        return stack


def _is_switch(setting: Setting, releases: Sequence[Release]) -> bool:
    schemas = (release.schema(kind) for release in releases for kind in release.kinds) if setting.file else ()
    return any(target.shape.scalars == [bool] for cls in schemas for target in find_targets(cls, setting.path))
