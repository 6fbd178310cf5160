"""`Checker`: the one way in, for the command line, Python and editors. Importing it does not import pydantic."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from prime_configs.checking.result import Result, diagnostics_of, failure
from prime_configs.checking.settings import OPTIONS, YIELDING_OPTIONS, from_keywords, with_options
from prime_configs.checking.usage import UsageError
from prime_configs.checking.workspace import Workspace
from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.locks import lock_per_process
from prime_configs.loading.formats.text_files import pipes_remembered
from prime_configs.loading.formats.unsaved import stand_in, with_unsaved_files
from prime_configs.stacks.opening import OpenReleases

if TYPE_CHECKING:
    from typing_extensions import Self, TypeVar, Unpack

    from prime_configs.checking.settings import Keywords, PathName, Settings

    _Path = TypeVar("_Path", bound=PathName, default=str)


class Checker:
    """Checks configs as `prime-configs validate` does. Its keywords are that command's options.

    It keeps a checkout's worker between checks, until it is closed. Each check sees the files, `pyproject.toml` and the
    checkout as they are then. Threads may share one, and take turns.
    """

    def __init__(self, **settings: Unpack[Keywords]) -> None:
        self._settings = from_keywords(settings)
        self._releases = OpenReleases()
        self._lock = lock_per_process()

    def check(self, *words: PathName, texts: Mapping[_Path, str] | None = None) -> list[Result]:
        """A result for each config and launch that the command's words name; without any, for the whole project.

        `texts` stand in for the files at their paths, saved or not. What would stop the command, such as a checkout
        that is not there, is not raised: it gives one failed result.
        """
        given = [os.fsdecode(word) for word in words]
        try:
            settings, rest = with_options(self._settings, given, OPTIONS.keys() - YIELDING_OPTIONS)
            with self._workspace(settings, texts or {}) as workspace:
                from prime_configs.checking.validation import Validation

                return list(map(_finished, Validation(workspace, rest).results()))
        except (ConfigError, UsageError, OSError) as error:
            return [failure(diagnostics_of(error))]

    def close(self) -> None:
        """Stop its workers. A later check starts them again."""
        with self._lock():
            self._releases.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    @contextlib.contextmanager
    def _workspace(
        self,
        settings: Settings,
        texts: Mapping[_Path, str],
        options: Collection[str] = OPTIONS,
        other_releases: Sequence[str] = (),
    ) -> Iterator[Workspace]:
        with self._lock(), pipes_remembered(), with_unsaved_files():
            for path, text in texts.items():
                if not isinstance(text, str):
                    raise TypeError(f"the text for {os.fspath(path)} is a str, not {type(text).__name__}")
                stand_in(path, text)
            workspace = Workspace(settings, self._releases, options, other_releases)
            workspace.start_early()
            yield workspace


@contextlib.contextmanager
def for_one_command(settings: Keywords, options: Collection[str], other_releases: Sequence[str]) -> Iterator[Workspace]:
    """The workspace of a checker that lasts for one command, which may want more of it than results."""
    with (
        Checker(**settings) as checker,
        checker._workspace(checker._settings, {}, options, other_releases) as workspace,
    ):
        yield workspace


def _finished(result: Result) -> Result:
    """The result with its hints and excerpts worked out, so that it no longer needs the files or the worker."""
    return replace(result, diagnostics=tuple(replace(item) for item in result.diagnostics))
