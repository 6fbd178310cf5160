"""Programs written against one release keep working, so nothing in `public_surface.txt` may disappear.

To record additions, run this file: python tests/project/test_public_surface.py
"""

import dataclasses
import importlib
import inspect
from pathlib import Path

import prime_configs as pc
from prime_configs.checking.settings import Settings
from prime_configs.commands.main import COMMANDS
from prime_configs.commands.options.arguments import parser_for
from prime_configs.commands.options.parsers import PARSERS
from prime_configs.core.errors.codes import CODES
from prime_configs.core.schema.fields import walk_keys
from prime_configs.releases import KINDS, RELEASES

SNAPSHOT = Path(__file__).with_name("public_surface.txt")
PARTS = ("trainer", "orchestrator", "inference")


def parameters(name, function):
    """A line for each, so that a new optional one changes no old line, while a new required one does."""
    found = inspect.signature(function).parameters.values()
    yield f"{name} requires ({', '.join(p.name for p in found if p.default is p.empty)})"
    for position, parameter in enumerate(found):
        yield f"{name} takes {parameter.name}" + ("" if parameter.kind is parameter.KEYWORD_ONLY else f" at {position}")


def python_names():
    for name in pc.__all__:
        value = getattr(pc, name)
        yield f"name {name}"
        is_class = issubclass(type(value), type)  # Python 3.10 takes an alias such as `Iterator[int]` for an instance.
        if inspect.isfunction(value) or (is_class and not issubclass(value, pc.BaseConfig)):
            yield from parameters(f"name {name}", value)
        if dataclasses.is_dataclass(value):
            yield from (f"name {name}.{field.name}" for field in dataclasses.fields(value))
    yield from (f"name Checker takes {keyword}" for keyword in Settings._fields)
    for method in (pc.Checker.check, pc.Checker.close, pc.Result.as_json):
        yield from parameters(f"name {method.__qualname__}", method)
    for release in RELEASES:
        package = importlib.import_module(f"prime_configs.releases.{RELEASES[release].package}")
        yield from (f"name releases.{RELEASES[release].package}.{name}" for name in package.__all__)


def commands():
    for command, (_, summary) in COMMANDS.items():
        parser = parser_for(command, summary, PARSERS[command])
        yield from (f"command {command} {option}" for option in parser.options)


def key_paths():
    for release in RELEASES:
        for kind in KINDS:
            for path, _, _ in walk_keys(pc.schema_for(kind, release)):
                if not (kind == "rl" and path[0] in PARTS and path[1:]):  # Those are the parts' own kinds.
                    yield f"key {release} {kind} {'.'.join(path)}"


def surface():
    return {*python_names(), *commands(), *(f"code {code}" for code in CODES), *key_paths()}


def test_nothing_public_has_disappeared():
    assert sorted(set(SNAPSHOT.read_text().splitlines()) - surface()) == []


def test_everything_public_is_recorded():
    assert sorted(surface() - set(SNAPSHOT.read_text().splitlines())) == [], __doc__


if __name__ == "__main__":
    recorded = SNAPSHOT.read_text().splitlines() if SNAPSHOT.exists() else []
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted({*recorded, *surface()})))
