"""Turns the words after a command into paths and launch lines: bare, pasted, in quotes or in a script."""

import contextlib
import os
import re
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from prime_configs.checking.inputs.folders import SCRIPT_ENDINGS
from prime_configs.checking.inputs.standard_input import (
    STANDARD_INPUT,
    read_config,
    standard_input,
    with_standard_input,
)
from prime_configs.checking.projects import Project
from prime_configs.checking.usage import UsageError
from prime_configs.checking.workspace import Workspace
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import listed, printable, shown
from prime_configs.loading.formats.text_files import read_text
from prime_configs.loading.formats.unsaved import is_file
from prime_configs.loading.layers import FORMATS

if TYPE_CHECKING:
    from prime_configs.checking.inputs.scripts import ScriptLaunch

_ENDINGS = (*FORMATS, *SCRIPT_ENDINGS)


class LaunchLine(NamedTuple):
    """The words of one launch, and what is known of the command that they belong to."""

    words: Sequence[str]
    """From the first @ or flag."""
    entry_point: str | None = None
    """The kind that the line runs, if it is a whole command. prime-rl will then get these very words."""
    shell: "ScriptLaunch | None" = None
    """Where it stands and what is not known of it, if it was read from shell text."""
    skipped: Diagnostic | None = None
    """For what looks like a launch and cannot be followed, the note that says so. It is not judged."""

    def adding(self, words: Sequence[str]) -> "LaunchLine":
        return self._replace(words=[*self.words, *words])


def split_paths(words: Sequence[str], workspace: Workspace) -> tuple[list[str], list[str]]:
    """The bare paths that the words start with, and the launch line after them."""

    def is_path(word: str) -> bool:
        is_assignment = re.match(r"(\+\+|[+~])?[\w.\[\]@-]+=", word)
        is_of_a_group = re.fullmatch(r"~\w[\w./@-]*|[+~]?\w[\w./@-]*=[\w./-]+", word)
        is_override = is_assignment or word in ("-cp", "-cn", "-cd") or (is_of_a_group and not word.endswith(_ENDINGS))
        return not (word.startswith(("@", "--")) or (is_override and not _is_a_file_name(word)))

    words = with_standard_input(words)
    if _whole_lines(words, workspace):
        return [], words
    if is_hydra_command(words):
        return [], [word for word in words if word != "--"]
    count = next((index for index, word in enumerate(words) if not is_path(word)), len(words))
    if stray := next((word for word in words[:count] if re.match(r"-\w", word) and not _is_a_file_name(word)), None):
        raise UsageError(f"{shown(stray)} is not an option; options start with two dashes")
    if "" in words[:count]:
        raise UsageError("a path is empty; is a shell variable not set?")
    command = " ".join(words[:count] or [word for word in words if not re.fullmatch(r"\w+=\S*", word)][:3])
    if re.search(r"(^| )uv run ", command) and not _is_a_file_name("uv"):
        raise UsageError(f"{shown(command)} runs none of prime-rl's entry points, such as rl or sft")
    rest = words[count:]
    if "--" in rest:
        rest.remove("--")
        if count == 0 and words[0] == "--":
            return split_paths(rest, workspace)
    return words[:count], rest


def launch_lines(words: Sequence[str], workspace: Workspace) -> list[LaunchLine]:
    """The config that `words` name, with an @ before a bare file; or each launch of a script or quoted command."""
    paths, rest = split_paths(words, workspace)
    if len(paths) > 1:
        raise UsageError(
            f"this takes one config; to merge several files, write @ before each: @ {shown(paths[0])[1:-1]} @ ..."
        )
    if not (paths or rest or workspace.settings.names_a_config):
        raise UsageError(f"name a config: a {'/'.join(FORMATS)} file, a launch line, or --config NAME")
    if paths:
        launches = launches_in(paths[0], workspace, workspace.projects.of(paths[0]))
        return [line.adding(rest) for line in ([LaunchLine(["@", paths[0]])] if launches is None else launches)]
    lines = _whole_lines(rest, workspace) or [LaunchLine(rest)]
    if (kind := workspace.settings.kind) and lines[0].entry_point not in (None, kind):
        raise UsageError(f"the launch runs {lines[0].entry_point}, which does not go with --kind {kind}")
    return lines


def launch_line(words: Sequence[str], workspace: Workspace) -> LaunchLine:
    """The one launch that the words name. Raises UsageError if there is none, or more."""
    lines = launch_lines(words, workspace)
    if not lines:
        raise UsageError("there is no launch in this script")
    if all(line.skipped for line in lines) and (note := lines[0].skipped):
        advice = note.hint or "paste the command that it comes to"
        raise UsageError(printable(f"{note.file}:{note.line}: {note.message}; {advice}"))
    lines = [line for line in lines if not line.skipped]
    if len(lines) > 1:
        places = [str(line.shell.place) for line in lines[:5] if line.shell and line.shell.script.file]
        where = f" ({printable(listed(places, 'and'))})" if places else ""
        raise UsageError(f"this takes one launch, not {len(lines)}{where}; paste the one that you mean")
    return lines[0]


def launches_in(path: str, workspace: Workspace, project: Project) -> list[LaunchLine] | None:
    """The launches in a script; None if the path is a config's. Raises ConfigError."""

    def launches(text: str) -> list[LaunchLine]:
        return _launches(text, path, workspace, project)

    if path == STANDARD_INPUT:
        text = standard_input()
        try:
            read_config(path)
        except ConfigError:
            with contextlib.suppress(ConfigError):
                return launches(text) or None
        return None
    return launches(read_text(path).text) if path.endswith(SCRIPT_ENDINGS) else None


def quoted_lines(word: str, workspace: Workspace) -> list[LaunchLine]:
    """The launches in one word, such as `'uv run rl @ rl.toml'` or `'@ a.toml @ b.toml'`; none in any other word."""
    if word.startswith("-") or not re.search(r"\S\s+\S", word) or _is_a_file_name(word):
        return []
    # Not a value with a blank in it, such as `trainer.name=it's rl`, nor a file's name.
    may_be_a_command = not re.match(r"\s*@|[+~]*[\w.\[\]-]*[a-z][\w.\[\]-]*=|[^@]*\.toml$", word) or "uv run " in word
    without_prompt = re.sub(r"^\s*\$ ", "", word)
    if may_be_a_command and (lines := _launches(without_prompt, None, workspace)):
        return lines
    if not re.match(r"\s*@\s+\S|@?[^\s=]+\s+(--|@)|\S+\.ya?ml\s+[+~\w]", word) or re.match(r"\s*uv run ", word):
        return []
    try:
        words = shlex.split(word.replace("\\\n", ""))
    except ValueError as error:
        raise UsageError(f"a launch line cannot be split into words: {str(error).lower()}") from None
    return [LaunchLine(with_standard_input(words if words[0].startswith("@") else ["@", *words]))]


def is_pasted(words: Sequence[str], workspace: Workspace) -> bool:
    """Whether the words are a whole command without quotes around it."""
    if not words or quoted_lines(words[0], workspace):
        return False
    return bool(_whole_lines(words, workspace)) or is_hydra_command(words)


def is_hydra_command(words: Sequence[str]) -> bool:
    """Whether the words are such as `python -m main a=1`, or `--config-name main a=1`."""
    if not words or words[0].startswith("@") or words[0].endswith(_ENDINGS) or os.path.isdir(words[0]):
        return False

    from prime_configs.loading.dialects.hydra.command_line import is_hydra_line

    return is_hydra_line(words)


def _launches(text: str, file: str | None, workspace: Workspace, project: Project | None = None) -> list[LaunchLine]:
    from prime_configs.checking.inputs.scripts import Script

    script, cls, stack = Script(text, file), workspace.own_class_of(project), workspace.stack_of(project)
    if cls or stack or (project and workspace.dialect_of(project) == "hydra"):
        from prime_configs.checking.inputs.python_programs import program_launches

        launches = program_launches(script, cls, stack)
    else:
        launches = script.launches(workspace.entry_points_of(project))
    # Text in quotes that is no launch may still be a launch line, such as 'a.toml @ b.toml'.
    return [LaunchLine(one.words, one.kind, one, one.skipped) for one in launches if file or not one.skipped]


def _whole_lines(words: Sequence[str], workspace: Workspace) -> list[LaunchLine]:
    """The launches that the words start with, if they are in quotes or a pasted command such as `uv run rl ...`."""
    if not words or words[0].startswith("-"):
        return []
    if lines := quoted_lines(words[0], workspace):
        return [line.adding([word for word in words[1:] if word != "--"]) for line in lines]
    if words[0].startswith("@") or words[0].endswith(tuple(FORMATS)):
        return []
    if _is_a_file_name(words[0]) and not (os.path.isfile(words[0]) and re.search(r"/bin/|\.py$", words[0])):
        return []  # A folder may well be called sft.

    from prime_configs.stacks.prime_rl.entry_points import find_entry_point

    if workspace.own_class_of():
        from prime_configs.loading.dialects.hydra.command_line import program_in

        if (start := program_in(words)) is not None:
            return [LaunchLine([word for word in words[start + 1 + words[start].startswith("-") :] if word != "--"])]
    entry = find_entry_point(words, workspace.entry_points_of())
    return [LaunchLine([word for word in words[entry.position + 1 :] if word != "--"], entry.kind)] if entry else []


def _is_a_file_name(word: str) -> bool:
    """Whether the word names something on disk, be it a broken link, or an unsaved file."""
    return os.path.lexists(word) or is_file(word)
