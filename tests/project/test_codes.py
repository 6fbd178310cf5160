"""Every diagnostic code in the source is registered and documented.

To rewrite the docs' table, run this file: python tests/project/test_codes.py
"""

import ast
from pathlib import Path

import prime_configs
from prime_configs.core.errors.codes import CODES

PAGE = Path(__file__).parents[2] / "docs" / "diagnostics.md"
HEADER = "| code | severity | meaning |\n| --- | --- | --- |\n"
CODE_POSITIONS = {"Diagnostic": 1, "Finding": 1, "RuleMessage": 1}
CODE_POSITIONS |= {"ConfigError.of": 0, "warn": 0, "Explanation": 0, "self._error": 0}
SOURCES = [
    ast.parse(path.read_text()) for path in Path(prime_configs.__file__).parent.rglob("*.py") if path.name != "codes.py"
]
NODES = [node for tree in SOURCES for node in ast.walk(tree)]


def codes_in_calls():
    calls = (node for node in NODES if isinstance(node, ast.Call))
    for call in (call for call in calls if not ast.unparse(call.func).startswith("Pydantic")):
        position = CODE_POSITIONS.get(ast.unparse(call.func), len(call.args))
        arguments = [*call.args[position : position + 1], *(kw.value for kw in call.keywords if kw.arg == "code")]
        yield from (argument.value for argument in arguments if isinstance(argument, ast.Constant))


def page_with_table():
    rows = "".join(f"| `{code}` | {severity} | {meaning} |\n" for code, (severity, meaning) in CODES.items())
    return PAGE.read_text().partition(HEADER)[0] + HEADER + rows


def test_every_code_in_use_is_registered():
    in_use = set(codes_in_calls())
    assert len(in_use) > 30
    assert in_use - CODES.keys() == set()


def test_every_registered_code_is_in_use():
    assert CODES.keys() - {node.value for node in NODES if isinstance(node, ast.Constant)} == set()


def test_the_docs_list_every_code():
    assert PAGE.read_text() == page_with_table(), __doc__


if __name__ == "__main__":
    PAGE.write_text(page_with_table())
