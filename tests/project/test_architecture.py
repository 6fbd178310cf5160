"""Imports point one way, and only the commands talk to the terminal."""

import ast
import re
from pathlib import Path

import pytest

import prime_configs
from prime_configs.releases import RELEASES

PACKAGE = Path(prime_configs.__file__).parent
LAYERS = ["core", "loading", "releases", "migrations", "tools", "commands"]
MODULES = {path.relative_to(PACKAGE): ast.parse(path.read_text()) for path in PACKAGE.glob("*/**/*.py")}


def imported_modules(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def forbidden_imports(path, tree):
    packages = {release.package for release in RELEASES.values()}
    for package, layer, *rest in (name for name in imported_modules(tree) if len(name) > 1):
        if package != "prime_configs" or layer == "__version__":
            continue
        points_up = layer not in LAYERS or LAYERS.index(layer) > LAYERS.index(path.parts[0])
        names_another_release = bool(set(rest) & packages - set(path.parts))
        if points_up or names_another_release:
            yield ".".join([layer, *rest])


def test_imports_point_down_and_no_code_names_a_release_but_its_own():
    assert len(MODULES) > 100
    assert {str(path): found for path, tree in MODULES.items() if (found := list(forbidden_imports(path, tree)))} == {}


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("core/x.py", "from prime_configs.loading import layers"),
        ("core/x.py", "def f():\n    import prime_configs.releases"),
        ("loading/x.py", "from prime_configs import RLConfig"),
        ("releases/v0_8/x.py", "from prime_configs.releases.v0_5_1.rl import RLConfig"),
    ],
)
def test_a_wrong_import_is_found(path, line):
    assert list(forbidden_imports(Path(path), ast.parse(line)))


def test_only_commands_print_or_exit():
    talkers = {
        path.parts[0]
        for path, tree in MODULES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("print", "sys.exit")
    }
    assert talkers == {"commands"}


def test_type_checkers_see_the_lazy_names():
    source = (PACKAGE / "__init__.py").read_text()
    declared = re.findall(r"from prime_configs\.(\S+) import (\w+) as \2\b", source)
    assert {name: module for module, name in declared} == prime_configs._MODULES
    assert all(getattr(prime_configs, name) is not None for name in dir(prime_configs))
    assert not hasattr(prime_configs, "no_such_name")
