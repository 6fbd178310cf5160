"""`prime-configs releases`: lists the releases, or says which of them accept a config."""

import argparse
from typing import Any

from prime_configs.commands.configs import Judge
from prime_configs.commands.launch_lines import launch_line
from prime_configs.commands.output import counted, paint, print_json
from prime_configs.core.errors.diagnostic import MOST_PRINTED, ConfigError
from prime_configs.core.errors.formatting import printable
from prime_configs.releases import RELEASES, ForeignRelease, kinds_of


def run(options: argparse.Namespace) -> int:
    judge = Judge(options)
    if options.words or options.config:
        return _try_each_release(judge, options)
    pin = judge.pins.of(judge.projects.of(None))
    names = _names(pin and pin.release, options)
    if options.json:
        print_json({"releases": list(map(_as_json, names))})
    else:
        for name in names:
            print(printable(f"{name:<6} prime-rl {RELEASES[name].tag}" if name in RELEASES else _label(name)))
    return 0


def _names(pinned: str | None, options: argparse.Namespace) -> list[str]:
    """The one that an option names, or else the built-in releases and a checkout that is pinned or installed."""
    if pinned and (options.release or options.schema):
        return [pinned]
    return [*RELEASES, *([pinned] if isinstance(pinned, ForeignRelease) else [])]


def _label(name: str) -> str:
    return name.label.partition(" ")[2] if isinstance(name, ForeignRelease) else f"{name} ({RELEASES[name].tag})"


def _as_json(name: str) -> dict[str, Any]:
    if isinstance(name, ForeignRelease):
        return {"release": name, "tag": None, **name.details}
    return {"release": name, "tag": RELEASES[name].tag}


def _try_each_release(judge: Judge, options: argparse.Namespace) -> int:
    line = launch_line(options.words, options)
    detected = judge.verdict(line, partial=None)
    if detected.kind is None:
        raise ConfigError(detected.diagnostics)
    options.kind = detected.kind  # So that every release is asked about the same thing.
    names = [name for name in _names(detected.release, options) if detected.kind in kinds_of(name)]
    verdicts = {
        name: detected if name is detected.release else judge.verdict(line, release=name, partial=None)
        for name in names
    }
    errors = {
        name: [line.shell.located(d) if line.shell else d for d in verdict.diagnostics if d.severity == "error"]
        for name, verdict in verdicts.items()
    }

    if options.json:
        results = [
            {**_as_json(name), "ok": not found, "diagnostics": [d.as_json() for d in found]}
            for name, found in errors.items()
        ]
        print_json({"files": detected.launch.files, "kind": detected.kind, "releases": results})
    else:
        for name, found in errors.items():
            outcome = (
                paint(f"refuses it, {counted(len(found), 'error')}", "error") if found else paint("accepts it", "ok")
            )
            print(f"{printable(_label(name))}, as {detected.kind}: {outcome}")
            for item in found[: 10 * MOST_PRINTED]:
                print(printable(f"  {item.place}: {item.message}" if item.place else f"  {item.message}"))
    return 1 if all(errors.values()) else 0
