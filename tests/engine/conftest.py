import importlib
import sys

import pytest


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a package of one file on the path, with the metadata of a distribution if one is named."""
    monkeypatch.syspath_prepend(tmp_path)
    installed = []

    def install(package, source, distribution=None, version="1.0"):
        (tmp_path / package).mkdir()
        (tmp_path / package / "__init__.py").write_text(source)
        if distribution:
            record = tmp_path / f"{distribution.replace('-', '_')}-{version}.dist-info"
            record.mkdir()
            (record / "METADATA").write_text(f"Name: {distribution}\nVersion: {version}\n")
            (record / "top_level.txt").write_text(package)
        monkeypatch.delitem(sys.modules, package, raising=False)
        installed.append(package)
        importlib.invalidate_caches()
        return tmp_path / package

    yield install
    for name in [name for name in sys.modules if name.partition(".")[0] in installed]:
        del sys.modules[name]
