"""`prime-configs releases`: lists the releases, or says which of them accept a config."""

import argparse
from typing import Any

from prime_configs.checking.inputs.launch_lines import launch_line
from prime_configs.checking.judge import Judge
from prime_configs.checking.workspace import Workspace
from prime_configs.commands.printing.output import counted, paint, print_json
from prime_configs.core.errors.diagnostic import MOST_PRINTED, ConfigError
from prime_configs.core.errors.formatting import printable
from prime_configs.releases import RELEASES, Release


def run(options: argparse.Namespace, workspace: Workspace) -> int:
    judge = Judge(workspace)
    if options.words or options.config:
        return _try_each_release(judge, options)
    pin = workspace.pin_of(workspace.projects.of(None))
    releases = _releases(pin.release if pin else None, options)
    if options.json:
        print_json({"releases": list(map(_as_json, releases))})
    else:
        for release in releases:
            print(printable(f"{release.name:<6} prime-rl {release.tag}" if release.is_built_in else release.label))
    return 0


def _releases(pinned: Release | None, options: argparse.Namespace) -> list[Release]:
    """The releases to list: the one that an option names, or else the built-in ones and any that is pinned."""
    if pinned and (options.release or options.schema):
        return [pinned]
    return [*RELEASES.values(), *([pinned] if pinned and not pinned.is_built_in else [])]


def _label(release: Release) -> str:
    return f"{release} ({release.tag})" if release.is_built_in else release.label


def _as_json(release: Release) -> dict[str, Any]:
    return {"release": release.name, "tag": release.tag, **release.details}


def _try_each_release(judge: Judge, options: argparse.Namespace) -> int:
    line = launch_line(options.words, judge.workspace)
    detected = judge.verdict(line, partial=None)
    if detected.kind is None:
        raise ConfigError(detected.diagnostics)
    errors = {}
    for release in (release for release in _releases(detected.release, options) if detected.kind in release.kinds):
        verdict = detected
        if release is not detected.release:
            verdict = judge.verdict(line, release=judge.pinned_to(release), kind=detected.kind, partial=None)
        found = [item for item in verdict.diagnostics if item.severity == "error"]
        errors[release] = list(map(line.shell.located, found)) if line.shell else found

    if options.json:
        results = [
            {**_as_json(release), "ok": not found, "diagnostics": [d.as_json() for d in found]}
            for release, found in errors.items()
        ]
        print_json({"files": detected.launch.files, "kind": detected.kind, "releases": results})
    else:
        for release, found in errors.items():
            outcome = (
                paint(f"refuses it, {counted(len(found), 'error')}", "error") if found else paint("accepts it", "ok")
            )
            print(f"{printable(_label(release))}, as {detected.kind}: {outcome}")
            for item in found[: 10 * MOST_PRINTED]:
                print(printable(f"  {item.place}: {item.message}" if item.place else f"  {item.message}"))
    return 1 if all(errors.values()) else 0
