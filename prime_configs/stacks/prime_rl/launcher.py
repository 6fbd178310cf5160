"""In a worker: runs one of prime-rl's programs with its `--dry-run`, while its file operations are redirected."""

import contextlib
import importlib
import os
import re
import sys
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from prime_configs.foreign.answers import Refusal, Rehearsal
from prime_configs.foreign.classes import causes_of, import_class, raised_at, their_frames, worded
from prime_configs.foreign.worker import interference
from prime_configs.foreign.worker.placeholders import PlaceholderModule
from prime_configs.foreign.worker.redirection import redirected
from prime_configs.stacks.prime_rl.setup import CheckoutSetup

_WITHOUT_AN_ANSWER = ("loguru", "setproctitle")
"""Launchers call these all the time, and do nothing with the result."""


def rehearse(
    setup: CheckoutSetup, scratch: str, kind: str, name: str, script: str, table: dict[str, Any], is_here: bool
) -> Rehearsal:
    """What the entry point `script` does with a table for the class `name`.

    Unless it `is_here`, the run's folders look empty.
    """
    cls = import_class(name)
    try:
        config = setup.build(cls, table, scratch)
    except (Exception, SystemExit) as error:
        return Rehearsal({}, (), Refusal("classes", (), worded(error)))

    def launch(config: Any, is_here: bool) -> tuple[Rehearsal, Any]:
        interference.clear()
        refusal = in_the_job = None
        with redirected(scratch, () if is_here else _own_folders(config)) as files:
            files.heeds_permissions = is_here
            try:
                _run(kind, script, config)
                if saved := _launched_again(kind, files.written()):
                    in_the_job = setup.loader_of(cls)(cls, args=["@", saved])
            except (Exception, SystemExit) as error:
                refusal = _refusal(error)
            return Rehearsal(files.written(), tuple(files.deleted), refusal), in_the_job

    rehearsal, in_the_job = launch(config, is_here)
    return rehearsal._replace(refusal=launch(in_the_job, False)[0].refusal) if in_the_job else rehearsal


def _own_folders(config: Any) -> Iterator[str]:
    """Where the run writes, but for a folder that also holds what the launcher needs."""
    needed = (".", sys.modules[type(config).__module__].__file__, _at(config, "slurm", "template_path"))
    for folder in filter(
        None, (_at(config, "run_dir") or _at(config, "output_dir"), _at(config, "ckpt", "output_dir"))
    ):
        inside = os.path.join(os.path.realpath(folder), "")
        if not any(os.path.join(os.path.realpath(path), "").startswith(inside) for path in needed if path):
            yield str(folder)


def _at(config: Any, *names: str) -> Any:
    return _at(getattr(config, names[0], None), *names[1:]) if names else config


def _run(kind: str, script: str, config: Any) -> None:
    name, _, function = script.partition(":")
    if _at(config, "slurm"):
        _import_jinja()
    module, cls, variables, words = importlib.import_module(name), type(config), dict(os.environ), sys.argv
    # The program reads a true `dry_run`, while the files that it saves have the value of the real launch.
    cls.dry_run, sys.argv = property(lambda self: True), [kind]
    vars(module)["cli"] = lambda *arguments, **options: config
    try:
        getattr(module, function)()
    except SystemExit as error:
        if error.code:
            raise
    finally:
        del cls.dry_run
        sys.argv = words
        if os.environ != variables:
            os.environ.clear()
            os.environ.update(variables)


def _import_jinja() -> None:
    """Import the real Jinja2, if it is installed. The config classes may have been given a placeholder."""
    if isinstance(sys.modules.get("jinja2"), PlaceholderModule):
        for name in [name for name in sys.modules if name.partition(".")[0] == "jinja2"]:
            del sys.modules[name]
    with contextlib.suppress(ImportError):
        importlib.import_module("jinja2")


def _launched_again(kind: str, written: dict[str, bytes]) -> str | None:
    """The saved config with which the job script runs the same program, as one for a single node does."""
    lines = (re.search(rf"(?m)\b{kind} @ (.+)$", text.decode(errors="replace")) for text in written.values())
    return next((line[1] for line in lines if line and os.path.realpath(line[1]) in written), None)


def _refusal(error: BaseException) -> Refusal:
    doubts = [
        f"tries to {event.subject}" if event.kind == "blocked" else f"calls {event.subject}, a placeholder here"
        for event in interference.events
        if event.kind in ("blocked", "placeholder") and not event.subject.startswith(_WITHOUT_AN_ANSWER)
    ]
    is_importing = any(frame.f_code.co_name == "<module>" for frame, _ in their_frames(error.__traceback__))
    if is_importing or isinstance(error, ImportError):
        doubts.append(f"cannot import {getattr(error, 'name', None) or 'a module'} here")
    reasons = next((cause.errors() for cause in causes_of(error) if isinstance(cause, ValidationError)), [])
    message = "; ".join(reason["msg"] for reason in reasons) or worded(error)
    return Refusal(type(error).__name__, (), message, raised_at=raised_at(error), doubt=next(iter(doubts), None))
