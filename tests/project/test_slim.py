"""The package imports nothing heavy, and the gate that holds it to that can fail."""

import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
import slim_gate

TESTS = Path(__file__).parents[1]


def python(script):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout


def import_faults(package, config):
    """As in a bare install, where PyYAML is missing."""
    script = f"import sys; sys.modules['yaml'] = None; sys.path += [{str(TESTS)!r}, '.']; import slim_gate"
    return python(f"{script}; print(list(slim_gate.import_faults({package!r}, {config!r})))").splitlines()[-1]


def test_importing_the_package_imports_nothing_else():
    script = "import sys; before = set(sys.modules); import prime_configs; print(*set(sys.modules) - before)"
    assert python(script).split() == ["prime_configs"]


def test_no_module_tries_a_heavy_import(write):
    assert import_faults("prime_configs", str(TESTS.parent / "configs" / "rl.toml")) == "[]"


@pytest.mark.parametrize(
    ("module", "status", "fault"),
    [
        ("try:\n    import transformers\nexcept ImportError:\n    pass", 0, "transformers was imported"),
        ("import sys\nsys.audit('socket.connect', None, None)", 0, "the network was used"),
        ("", 1, "does not validate"),
    ],
)
def test_the_gate_fails_on_what_a_package_does(write, module, status, fault):
    write("heavy/__init__.py", "")
    write("heavy/rarely_used.py", module)
    write("heavy/commands/__init__.py", "")
    write("heavy/commands/main.py", f"def main(words):\n    return {status}")
    assert fault in import_faults("heavy", "rl.toml")


def test_the_gate_fails_on_what_is_installed(write, tmp_path):
    for name in ("numpy", *(f"small{number}" for number in range(12))):
        write(f"{name}-1.dist-info/METADATA", f"Name: {name}\nVersion: 1\n")
        write(f"{name}-1.dist-info/RECORD", f"{write(f'{name}.so', bytes(1_200_000))},,\n")
    faults = list(slim_gate.install_faults(list(metadata.distributions(path=[str(tmp_path)]))))
    assert faults == [
        "numpy is installed",
        "there are more than 12 packages",
        "the install is larger than 15,000,000 bytes",
    ]
