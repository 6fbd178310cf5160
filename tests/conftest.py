import gc

import pytest


def pytest_collection():
    """Collecting makes no garbage worth looking for."""
    gc.disable()


def pytest_itemcollected(item):
    """Hypothesis reads the whole package for constants before its first test, which alone takes seconds."""
    if getattr(item.obj, "is_hypothesis_test", False):
        item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    """Spares every later collection the walk through thousands of test items, which all stay alive."""
    gc.freeze()
    gc.enable()


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    """The developer's own settings must not change what a test sees."""
    for name in ("PRIME_CONFIGS_RELEASE", "PRIME_LOG_LEVEL", "PRIME_VF_LOG_LEVEL", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True, scope="session")
def own_caches(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PRIME_CONFIGS_CACHE", str(tmp_path_factory.mktemp("cache")))
        # Without bytecode, each process that a test starts would compile the package again.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        yield


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes files into an empty working folder, and returns each one's name."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return write
