"""The worker gives the same answers whatever is in the cache, and whichever thread or fork asks."""

import multiprocessing
import os
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import prime_configs as pc
from prime_configs.stacks.opening import SHARED
from prime_configs.stacks.prime_rl.revision import tree_at

pytestmark = pytest.mark.slow  # Each starts a worker, or git.

CONFIGS = "packages/prime-rl-configs/src/prime_rl/configs"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PRIME_CONFIGS_CACHE", str(tmp_path / "cache"))


def test_their_asserts_count_under_pythonoptimize_and_after_it(clone, run, monkeypatch):
    clone.on_validation("assert False, 'never valid'")
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")
    assert "never valid" in run("validate rl.toml --release ./prime-rl").out
    monkeypatch.delenv("PYTHONOPTIMIZE")
    assert "never valid" in run("validate rl.toml --release ./prime-rl").out


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda root: (root / CONFIGS / "rl.py").unlink(), id="a file"),
        pytest.param(lambda root: (root / CONFIGS / "rl.py").write_text(""), id="its content"),
        pytest.param(lambda root: shutil.rmtree(root / "packages"), id="a folder"),
    ],
)
def test_a_cached_revision_gets_back_what_it_lost(clone, cache, damage):
    clone.commit()
    root = Path(tree_at("prime-rl", "HEAD").root)
    damage(root)
    tree_at("prime-rl", "HEAD")
    assert (root / CONFIGS / "rl.py").read_text() == (clone.root / CONFIGS / "rl.py").read_text()
    (root / "witness").touch()
    tree_at("prime-rl", "HEAD")
    assert (root / "witness").exists()  # A whole one is not made again.


def test_a_revision_keeps_the_links_that_stay_inside_it(clone, cache, write):
    write("prime-rl/deps/verifiers/pinned.txt", "pinned")
    write("prime-rl/data/prompt.txt", "prompt")
    outside = os.path.abspath(write("outside.txt", "outside"))
    links = {"file": "prompt.txt", "folder": "../data", "chain": "folder/file", "pin": "../deps/verifiers/pinned.txt"}
    for name, target in (links | {"up": "../../outside.txt", "absolute": outside}).items():
        os.symlink(target, f"prime-rl/data/{name}")
    clone.commit("deps/verifiers")
    clone.commit()
    write("prime-rl/deps/verifiers/pinned.txt", "edited")
    data = Path(tree_at("prime-rl", "HEAD").root, "data")
    assert [(data / name).read_text() for name in ("file", "folder/prompt.txt", "chain")] == ["prompt"] * 3
    assert (data / "pin").read_text() == "pinned"
    assert not (data / "up").exists() and not (data / "absolute").exists()


def test_six_threads_get_one_class_from_one_worker(clone):
    clone.on_validation("import os; self.name = str(os.getpid())")
    barrier = threading.Barrier(6)

    def load(_):
        barrier.wait()
        config = pc.load(pc.schema_for("rl", "./prime-rl"), "rl.toml")
        return type(config), config.name

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(load, range(6)))) == 1


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_does_not_wait_for_a_thread_that_it_lacks(clone, write):
    clone.on_validation("import os\n        while self.name == 'slow' and not os.path.exists('go'): os.sched_yield()")
    write("slow.toml", "name = 'slow'\n[trainer]\n[orchestrator]\n")

    def in_the_fork():
        assert checker.check("rl.toml")[0].ok and pc.load(pc.schema_for("rl", "./prime-rl"), "rl.toml")

    with pc.Checker(release="./prime-rl") as checker, ThreadPoolExecutor(1) as pool, ThreadPoolExecutor(1) as opener:
        assert checker.check("rl.toml")[0].ok
        worker = checker._releases.release("./prime-rl").worker
        slow = pool.submit(checker.check, "slow.toml")
        while worker._lock().acquire(blocking=False):
            worker._lock().release()
            time.sleep(0.01)
        opener.submit(SHARED._lock().acquire).result()  # As while a checkout is being opened.
        fork = multiprocessing.get_context("fork").Process(target=in_the_fork)
        fork.start()
        opener.submit(SHARED._lock().release).result()
        fork.join(20)
        fork.kill()
        write("go", "")
        assert (fork.exitcode, slow.result()[0].ok) == (0, True)
