"""Imports point one way, and only the commands talk to the terminal."""

import ast
import graphlib
import re
from pathlib import Path

import pytest

import prime_configs
from prime_configs.releases import RELEASES

PACKAGE = Path(prime_configs.__file__).parent
LAYERS = ["core", "foreign", "loading", "launch", "releases", "stacks", "checking", "migrations", "tools"]
LAYERS += ["server", "commands"]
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
        # `schema_for` names them all, for type checkers alone.
        names_another_release = bool(set(rest) & packages - set(path.parts)) and path.name != "schema_for.py"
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


def imports_in(node, *, with_type_checking):
    """Each dotted name that is imported, inside functions too."""
    children = ast.iter_child_nodes(node)
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        yield from imported_modules(node)
    elif isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING") and not with_type_checking:
        children = node.orelse
    for child in children:
        yield from imports_in(child, with_type_checking=with_type_checking)


def import_circle(modules, *, with_type_checking):
    trees = {".".join(path.with_suffix("").parts).removesuffix(".__init__"): tree for path, tree in modules.items()}
    graph = {
        module: {
            ".".join(name) if ".".join(name) in trees else ".".join(name[:-1])
            for package, *name in imports_in(tree, with_type_checking=with_type_checking)
            if package == "prime_configs"
        }
        for module, tree in trees.items()
    }
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def test_no_modules_import_each_other_at_run_time():
    assert import_circle(MODULES, with_type_checking=False) is None


def test_the_core_has_no_circle_even_for_type_checkers():
    core = {path: tree for path, tree in MODULES.items() if path.parts[0] == "core"}
    assert import_circle(core, with_type_checking=True) is None


@pytest.mark.parametrize(
    ("source", "counts_at_run_time"),
    [
        pytest.param("from prime_configs.core import a", True, id="a module"),
        pytest.param("def f():\n    from prime_configs.core.a import A", True, id="in a function"),
        pytest.param("if TYPE_CHECKING:\n    from prime_configs.core.a import A", False, id="for type checkers"),
    ],
)
def test_a_circle_is_found(source, counts_at_run_time):
    modules = {Path("core/a.py"): ast.parse("import prime_configs.core.b"), Path("core/b.py"): ast.parse(source)}
    assert import_circle(modules, with_type_checking=True)
    assert bool(import_circle(modules, with_type_checking=False)) == counts_at_run_time


def test_one_module_uses_the_internals_of_pydantic():
    # `__pydantic_init_subclass__` is a hook that pydantic documents.
    internals = r"__pydantic_(?!init_subclass)\w+__|__private_attributes__|pydantic\._|SchemaValidator|\bcore_schema\b"
    users = [path.as_posix() for path in MODULES if re.search(internals, (PACKAGE / path).read_text())]
    assert users == ["core/pydantic_compat.py"]


def test_only_commands_print_or_exit():
    talkers = {
        path.parts[0]
        for path, tree in MODULES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("print", "sys.exit")
    }
    assert talkers == {"commands"}


def test_only_commands_know_argparse():
    users = {
        path.parts[0] for path, tree in MODULES.items() if ["argparse"] in (name[:1] for name in imported_modules(tree))
    }
    assert users == {"commands"}


def test_type_checkers_see_the_lazy_names():
    source = (PACKAGE / "__init__.py").read_text()
    declared = re.findall(r"from prime_configs\.(\S+) import (\w+) as \2\b", source)
    assert {name: module for module, name in declared} == prime_configs._MODULES
    assert all(getattr(prime_configs, name) is not None for name in dir(prime_configs))
    assert not hasattr(prime_configs, "no_such_name")
