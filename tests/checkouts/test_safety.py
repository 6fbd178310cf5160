"""Their code is kept from accidents, and whatever it does gets a clear message."""

import os
import shutil
import sys

import pytest

import prime_configs as pc
from prime_configs.foreign.cache import trim

pytestmark = pytest.mark.slow  # Each starts a worker, or several.

VALIDATE = "validate rl.toml --release ./prime-rl"


def test_nothing_is_written_into_the_checkout_or_imported_here(clone, run):
    before = clone.files()
    assert run(VALIDATE).status == 0
    assert clone.files() == before
    assert not {"prime_rl", "verifiers", "httpx", "openai"} & sys.modules.keys()


@pytest.mark.parametrize(
    ("statement", "action"),
    [
        pytest.param("open('stray', 'w')", "write a file", id="open"),
        pytest.param("Path('stray').mkdir()", "write a file", id="mkdir"),
        pytest.param("Path('rl.toml').unlink()", "write a file", id="unlink"),
        pytest.param("__import__('os').system('touch stray')", "start a process", id="system"),
        pytest.param("__import__('subprocess').run(['touch', 'stray'])", "start a process", id="subprocess"),
        pytest.param(
            "__import__('sqlite3').connect('stray').execute('create table a(b)')", "write a file", id="sqlite"
        ),
        pytest.param(
            "import multiprocessing as m; m.get_context('spawn').Process(target=open, args=('stray', 'w')).start()",
            "start a process",
            id="multiprocessing",
        ),
        pytest.param("__import__('socket').socket(1).bind('stray')", "use the network", id="socket"),
    ],
)
def test_an_action_is_stopped_and_named(clone, run, statement, action):
    clone.on_validation(statement)
    status, out, _ = run(VALIDATE)
    assert (status, f"tries to {action}" in out) == (1, True)
    assert not os.path.exists("stray") and os.path.exists("rl.toml")


def test_an_action_that_their_code_does_without_gets_a_warning(clone, run):
    clone.on_validation("with __import__('contextlib').suppress(OSError): open('stray', 'w')")
    status, out, _ = run(VALIDATE)
    assert (status, "warning[not-checked]" in out, os.path.exists("stray")) == (0, True, False)


def test_what_it_prints_stays_out_of_the_json(clone, run):
    clone.on_validation("print('hello'); __import__('os').write(1, b'raw')")
    (item,) = run(f"{VALIDATE} --json").json["results"][0]["diagnostics"]
    assert (item["code"], item["message"]) == ("printed", "a validator prints: hello")


def test_its_own_warning_is_placed_at_the_key(clone, run, write):
    clone.on_validation("self.max_steps and __import__('warnings').warn('steps are over', FutureWarning)")
    write("rl.toml", "name = 'a'\nmax_steps = 1\n[trainer]\n[orchestrator]\n")
    assert "rl.toml:2:1: warning[deprecated]: steps are over" in run(VALIDATE).out


@pytest.mark.parametrize(
    ("statement", "says"),
    [
        pytest.param("{}['key']", "KeyError: 'key'", id="raises"),
        pytest.param("raise SystemExit('no more')", "it ends the process: no more", id="exits"),
        pytest.param("__import__('os')._exit(3)", "ended its process", id="dies"),
        pytest.param("input()", "EOFError", id="asks"),
    ],
)
def test_code_that_fails_is_an_error_with_a_hint(clone, run, statement, says):
    clone.on_validation(statement)
    status, out, _ = run(VALIDATE)
    assert (status, "error[schema-failed]" in out, says in out, "hint:" in out) == (1, True, True, True)


def test_a_hang_names_its_line_and_spares_the_other_files(clone, run, write, monkeypatch):
    assert run(VALIDATE).status == 0  # So that the bytecode is there, and the import is quick.
    clone.on_validation("while self.max_steps: pass")
    write("hangs.toml", "max_steps = 1\n[trainer]\n[orchestrator]\n")
    monkeypatch.setenv("PRIME_CONFIGS_TIMEOUT", "3")
    hanging, after = run("validate hangs.toml rl.toml --release ./prime-rl --json").json["results"]
    assert "no answer in 3 seconds" in hanging["diagnostics"][0]["message"]
    assert "configs/rl.py:" in hanging["diagnostics"][0]["message"]
    assert after["ok"]


def test_code_that_does_not_import_is_pointed_at(clone, run):
    clone.edit("import uuid", "import uuid\n\n1 / 0")
    status, _, err = run(VALIDATE)
    assert (status, "configs/rl.py:3: error[schema-failed]" in err, "ZeroDivisionError" in err) == (1, True, True)


def test_too_old_a_python_is_named(clone, run):
    clone.edit("import uuid", "from typing import NotThereYet")
    clone.edit("~=3.12.0", ">=3.99", "pyproject.toml")
    assert "it is written for Python 3.99" in run(VALIDATE).err


def test_an_empty_submodule_says_how_to_fetch_it(clone, run):
    shutil.rmtree("prime-rl/deps/verifiers")
    os.mkdir("prime-rl/deps/verifiers")
    status, _, err = run(VALIDATE)
    assert (status, "git -C prime-rl submodule update --init deps/verifiers" in err) == (1, True)


def test_too_old_a_tree_is_pointed_to_migrate(clone, run):
    shutil.move("prime-rl/packages/prime-rl-configs/src/prime_rl/configs", "prime-rl/src/prime_rl")
    shutil.rmtree("prime-rl/packages")
    assert "migrate" in run(VALIDATE).err


@pytest.mark.parametrize(
    ("release", "says"),
    [
        pytest.param("./nowhere", "there is no folder ./nowhere", id="missing"),
        pytest.param("./prime-rl/deps", "is not a prime-rl checkout", id="another folder"),
        pytest.param("prime-rl", "needs a slash: ./prime-rl", id="no slash"),
        pytest.param("./prime-rl@main", "not the root of a git repository", id="no history"),
    ],
)
def test_a_path_that_is_no_checkout_is_refused(clone, run, release, says):
    status, _, err = run(f"validate rl.toml --release {release}")
    assert status != 0 and says in err


def test_an_edit_counts_at_once_even_if_size_and_time_stay(clone):
    def default():
        return pc.load(pc.schema_for("rl", "./prime-rl"), "rl.toml").orchestrator.batch_size

    assert default() == 128
    file = clone.root / "packages/prime-rl-configs/src/prime_rl/configs/rl.py"
    second = file.stat().st_mtime_ns // 10**9 * 10**9
    clone.edit("= 128", "= 256")
    os.utime(file, ns=(second, second + 1))
    assert default() == 256


@pytest.mark.filterwarnings("ignore:.*nothing to train on")
def test_it_sees_the_folder_and_variables_of_each_call(clone, write, monkeypatch):
    clone.on_validation("self.name = Path.cwd().name + __import__('os').environ.get('SUFFIX', '')")
    schema, table = pc.schema_for("rl", "./prime-rl"), {"trainer": {}, "orchestrator": {}}
    pc.load(schema, table)
    monkeypatch.chdir("prime-rl/deps")
    monkeypatch.setenv("SUFFIX", "!")
    assert pc.load(schema, table).name == "deps!"


def test_a_module_in_the_working_folder_is_never_imported(clone, run, write):
    write("signal.py", "raise SystemExit('ran')")
    assert run(VALIDATE).status == 0


def test_a_worker_that_made_room_for_another_starts_again(clone, fork, monkeypatch):
    monkeypatch.setattr("prime_configs.foreign.process._MOST_RUNNING", 1)
    schema = pc.schema_for("rl", "./prime-rl")
    first = pc.load(schema, "rl.toml")
    other = pc.schema_for("rl", "./fork")
    assert pc.load(schema, "rl.toml") == first
    fork.edit("= 128", "= 64")
    assert "has changed since it was read" in pc.check(other, "rl.toml").diagnostics[0].message


def test_a_cache_that_is_broken_or_cannot_be_written_does_no_harm(clone, fork, run, write, monkeypatch):
    monkeypatch.setenv("PRIME_CONFIGS_CACHE", "cache")
    assert run(VALIDATE).status == 0
    files = list(clone.root.parent.glob("cache/*/bytecode/*"))
    assert files
    for file in files:
        file.write_bytes(b"junk")
    assert run("validate rl.toml --release ./prime-rl/").status == 0
    monkeypatch.setenv("PRIME_CONFIGS_CACHE", write("a-file", ""))
    assert run("validate rl.toml --release ./fork").status == 0


@pytest.mark.parametrize("bounds", [pytest.param((2,), id="entries"), pytest.param((9, 25), id="bytes")])
def test_the_cache_keeps_what_was_used_last(write, bounds):
    for age in range(4):
        os.utime(write(f"cache/{age}", "0123456789"), (0, 100 - age))
    trim("cache", *bounds)
    assert sorted(os.listdir("cache")) == ["0", "1"]


def test_their_code_reads_its_own_files_as_utf8_under_any_locale(run, clone, write, monkeypatch):
    write("prompt.txt", "réponse")
    clone.on_validation("assert len(open('prompt.txt').read()) == 7")
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    assert run(VALIDATE).status == 0
