"""Fails unless the installed package is slim: few and small dependencies, and no attempt at a heavy import.

Run it outside the checkout, with the Python of an environment that holds only the wheel:

    python slim_gate.py CONFIG
"""

import importlib
import pkgutil
import sys
from importlib import metadata

HEAVY = {"transformers", "torch", "numpy", "renderers", "verifiers"}
OF_THE_SERVER = {"pygls", "lsprotocol"}  # Its extra, which a bare install lacks.
MOST_PACKAGES = 12
MOST_BYTES = 15_000_000


class ImportWatch:
    """Sees every attempt, including one that fails inside `try`."""

    def __init__(self):
        self.attempts = set()

    def find_spec(self, name, path=None, target=None):
        self.attempts.add(name.partition(".")[0])


def run_everything(package, config):
    for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
        try:
            importlib.import_module(module.name)
        except ModuleNotFoundError as error:
            if not (module.name.startswith(f"{package}.server.") and error.name in OF_THE_SERVER):
                raise
    return importlib.import_module(f"{package}.commands.main").main(["validate", config])


def import_faults(package, config):
    watch, connections = ImportWatch(), []
    sys.meta_path.insert(0, watch)
    sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and connections.append(event))
    if run_everything(package, config) != 0:
        yield f"{config} does not validate"
    for name in sorted(HEAVY & (watch.attempts | sys.modules.keys())):
        yield f"{name} was imported, or an import of it was tried"
    if connections:
        yield "the network was used"


def install_faults(distributions):
    names = {distribution.name.lower() for distribution in distributions}
    files = [file for distribution in distributions for file in distribution.files if file.suffix != ".pyc"]
    size = sum(file.locate().stat().st_size for file in files)
    print(f"slim gate: {len(names)} packages, {size / 1e6:.1f} MB without bytecode")
    for name in sorted(HEAVY & names):
        yield f"{name} is installed"
    if len(names) > MOST_PACKAGES:
        yield f"there are more than {MOST_PACKAGES} packages"
    if size > MOST_BYTES:
        yield f"the install is larger than {MOST_BYTES:,} bytes"


if __name__ == "__main__":
    faults = [*import_faults("prime_configs", sys.argv[1]), *install_faults(list(metadata.distributions()))]
    sys.exit("\n".join(f"slim gate: {fault}" for fault in faults) or 0)
