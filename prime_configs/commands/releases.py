"""`prime-configs releases`."""

import argparse

from prime_configs.commands.arguments import Parser, add_config_arguments
from prime_configs.commands.output import counted, paint, print_json
from prime_configs.core.diagnostics import MOST_PRINTED, ConfigError
from prime_configs.core.display import printable
from prime_configs.releases import RELEASES


def add_arguments(parser: Parser) -> None:
    add_config_arguments(parser, "[CONFIG]", prints_warnings=False)


def run(options: argparse.Namespace) -> int:
    names = [options.release] if options.release else list(RELEASES)
    if options.words or options.config:
        return _try_each_release(names, options)
    if options.json:
        print_json({"releases": [{"release": name, "tag": RELEASES[name].tag} for name in names]})
    else:
        for name in names:
            print(f"{name:<7}prime-rl {RELEASES[name].tag}")
    return 0


def _try_each_release(names: list[str], options: argparse.Namespace) -> int:
    from prime_configs.commands.judging import Judge, launch_line

    judge, line = Judge(options), launch_line(options.words, options)
    detected = judge.verdict(line, partial=None)
    if detected.kind is None:
        raise ConfigError(detected.diagnostics)
    options.kind = detected.kind  # So that every release is asked about the same thing.
    verdicts = {name: judge.verdict(line, release=name, partial=None) for name in names}
    errors = {name: [d for d in verdict.diagnostics if d.severity == "error"] for name, verdict in verdicts.items()}

    if options.json:
        results = [
            {"release": name, "tag": RELEASES[name].tag, "ok": not found, "diagnostics": [d.as_json() for d in found]}
            for name, found in errors.items()
        ]
        print_json({"files": detected.launch.files, "kind": detected.kind, "releases": results})
    else:
        for name, found in errors.items():
            outcome = (
                paint(f"refuses it, {counted(len(found), 'error')}", "error") if found else paint("accepts it", "ok")
            )
            print(f"{name} ({RELEASES[name].tag}), as {detected.kind}: {outcome}")
            for item in found[: 10 * MOST_PRINTED]:
                print(printable(f"  {item.place}: {item.message}" if item.place else f"  {item.message}"))
    return 1 if all(errors.values()) else 0
