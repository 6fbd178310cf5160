"""`migrate --write`, stopped at each of its writes: running it again gives what an unbroken run gives."""

import itertools
import os
import shutil
import signal
from pathlib import Path

import pytest

from prime_configs.commands.main import main

OVERLAY = "[[train.env]]\nid = 'acme/code'\n"
FAMILY = {
    "base/rl.toml": "model.name = 'Qwen/Qwen3-4B'\ntrain.num_workers = 4\n",
    "base/near.toml": f"# prime-configs: base rl.toml\n{OVERLAY}",
    "runs/far.toml": f"# prime-configs: base ../base/rl.toml\n{OVERLAY}",
}
FILES = FAMILY | {"alone.toml": "rollouts_per_example = 8\n"}
WRITES = [(Path, "open"), (os, "fsync"), (os, "replace"), (Path, "unlink")]


def contents():
    return {str(path): path.read_text() for path in Path().rglob("*") if path.is_file()}


def family_in(files):
    return {name: files[name] for name in FAMILY}


@pytest.fixture
def migrate(capsys):
    def migrate(*words):
        status = main(["migrate", *(words or (".", "--write")), "--to", "0.8", "--kind", "orchestrator", "--json"])
        return status, capsys.readouterr().out

    return migrate


@pytest.fixture
def start_anew(write):
    def start_anew():
        for path in Path().iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        for name, text in FILES.items():
            write(name, text)

    start_anew()
    return start_anew


def stop_at(patch, step, stop):
    """Makes `stop` run after the write with this number. Returns a list that has an item once it did."""
    counter, stopped = itertools.count(), []

    def hooked(function):
        def call(*args, **options):
            result = function(*args, **options)
            if next(counter) == step:
                stopped.append(getattr(result, "close", bool)())
                stop()
            return result

        return call

    for owner, name in WRITES:
        patch.setattr(owner, name, hooked(getattr(owner, name)))
    return stopped


def killed_at(step, migrate):
    if not (child := os.fork()):
        stop_at(pytest.MonkeyPatch(), step, lambda: os.kill(os.getpid(), signal.SIGKILL))
        migrate()
        os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


@pytest.mark.slow
@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left on device")], ids=["ctrl-c", "full"])
def test_a_family_changes_whole_or_not_at_all(migrate, start_anew, error):
    def stop():
        raise error

    migrate()
    unbroken, outcomes = contents(), set()
    assert "num_workers = 4" in unbroken["runs/far.toml"]
    for step in itertools.count():
        start_anew()
        with pytest.MonkeyPatch.context() as patch:
            stopped = stop_at(patch, step, stop)
            migrate()
        if not stopped:
            break
        outcomes.add([FAMILY, family_in(unbroken)].index(family_in(contents())))
        assert (migrate()[0], contents()) == (0, unbroken), step
    assert outcomes == {0, 1}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_after_a_kill_the_next_run_starts_from_the_old_files(migrate, start_anew):
    report, unbroken, torn = migrate(), contents(), []
    for step in itertools.count():
        start_anew()
        if not killed_at(step, migrate):
            break
        files = contents()
        if family_in(files) not in (FAMILY, family_in(unbroken)):
            torn.append(step)
            status, printed = migrate("runs", "--check")
            assert (status, "cut short" in printed, contents()) == (1, True, files)
        again = migrate()
        assert again == report or (again[0] == 0 and unbroken.items() <= files.items()), step
        assert contents() == unbroken, step

    for step in range(0, 20, 2):  # The run that undoes it is killed too.
        start_anew()
        assert killed_at(torn[-1], migrate) and killed_at(step, migrate)
        assert (migrate(), contents()) == (report, unbroken), step

    start_anew()
    killed_at(torn[0], migrate)
    assert (migrate("runs/far.toml", "--write")[0], contents()) == (0, FILES | family_in(unbroken))
