"""A `Checker` keeps its workers, follows edits, and may be shared by threads."""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from checkouts.conftest import RL

import prime_configs as pc

SCHEMA = """\
from {module} import {base}

class Run({base}):
    steps: int = 1
"""


@pytest.fixture
def checker(clone):
    """On a checkout that says in a note which process judged the config."""
    clone.on_validation("import os; print(os.getpid())")
    with pc.Checker(release="./prime-rl") as checker:
        yield checker


def worker_of(results):
    (note,) = (item for item in results[0].diagnostics if item.severity == "note")
    return int(note.message.split()[-1].strip('"'))


def errors_in(results):
    return [item.path or item.code for result in results for item in result.diagnostics if item.severity == "error"]


def test_one_worker_serves_every_check_until_it_is_closed(checker):
    first = worker_of(checker.check("rl.toml"))
    assert worker_of(checker.check("rl.toml", "--max-steps", "3")) == first
    checker.close()
    with pytest.raises(ProcessLookupError):
        os.kill(first, 0)
    assert worker_of(checker.check("rl.toml")) != first


@pytest.mark.parametrize("flags", [[], ["--max-steps", "3"]], ids=["judged ahead", "with flags"])
def test_the_first_config_is_judged_once_and_as_it_is(clone, flags):
    clone.on_validation("import httpx; httpx.runs = [*vars(httpx).get('runs', ()), self.max_steps]; print(httpx.runs)")
    with pc.Checker(release="./prime-rl") as checker:
        (note,) = checker.check("rl.toml", *flags)[0].diagnostics
    assert ("[3]" if flags else "[None]") in note.message


def test_an_edit_to_the_checkout_counts_at_once_and_ends_the_old_worker(checker, clone):
    first = worker_of(checker.check("rl.toml"))
    assert errors_in(checker.check("rl.toml", "--seed", "1")) == ["seed"]
    clone.edit("    name: str | None = None", "    name: str | None = None\n    seed: int = 0")
    assert errors_in(checker.check("rl.toml", "--seed", "1")) == []
    with pytest.raises(ProcessLookupError):
        os.kill(first, 0)


def test_it_recovers_when_a_broken_or_missing_checkout_is_mended(checker, clone):
    clone.edit("class RLConfig(BaseConfig):", "class RLConfig(BaseConfig)")
    assert errors_in(checker.check("rl.toml")) == ["schema-failed"]
    clone.edit("class RLConfig(BaseConfig)", "class RLConfig(BaseConfig):")
    assert errors_in(checker.check("rl.toml")) == []
    shutil.move("prime-rl", "away")
    assert errors_in(checker.check("rl.toml")) == ["bad-checkout"]
    shutil.move("away", "prime-rl")
    assert errors_in(checker.check("rl.toml")) == []


@pytest.mark.parametrize("home", ["prime-rl/environments/adding", "prime-rl/.venv/lib/python3.12/site-packages"])
def test_a_plugin_that_is_added_is_found(checker, clone, write, home):
    texts = {"rl.toml": RL.replace("counting", "adding")}
    assert "unknown-plugin" in [item.code for item in checker.check("rl.toml", texts=texts)[0].diagnostics]
    write(f"{home}/pyproject.toml", "")
    write(f"{home}/adding.py", (clone.root / "deps/verifiers/environments/counting/counting.py").read_text())
    assert "unknown-plugin" not in [item.code for item in checker.check("rl.toml", texts=texts)[0].diagnostics]


def test_the_commit_and_local_changes_are_those_of_each_check(checker, clone, write):
    first = clone.commit()
    before = checker.check("rl.toml")[0]
    write("prime-rl/src/notes.py", "")
    edited = checker.check("rl.toml")[0]
    second = clone.commit()
    states = [tuple(result.details.values()) for result in (before, edited, checker.check("rl.toml")[0])]
    assert states == [(first, False), (first, True), (second, False)]


def test_an_edit_to_the_project_counts_at_once(run, write):
    with pc.Checker() as checker:
        for release in ("0.8", "0.5.1"):
            write("pyproject.toml", f"[tool.prime-configs]\nrelease = '{release}'\n")
            assert checker.check("new.toml")[0].release == release


@pytest.mark.parametrize(("module", "base"), [("pydantic", "BaseModel"), ("prime_configs", "BaseConfig")])
def test_an_edit_to_a_schema_counts_at_once(write, monkeypatch, module, base):
    monkeypatch.setattr(sys, "path", list(sys.path))
    file = write(f"edited_{base}.py", SCHEMA.format(module=module, base=base))
    with pc.Checker(schema=f"{file}:Run") as checker:
        assert errors_in(checker.check("steps=x")) == ["steps"]
        write(file, SCHEMA.format(module=module, base=base).replace("int = 1", "str = 'many'"))
        assert errors_in(checker.check("steps=x")) == []


def test_a_schema_that_does_not_import_leaves_no_worker_behind(write):
    write("broken.py", "import os\nraise ValueError(f'in {os.getpid()}')\n")
    with pc.Checker(schema="broken.py:Run") as checker:
        (error,) = checker.check("steps=1")[0].diagnostics
    with pytest.raises(ProcessLookupError):
        os.kill(int(error.message.split()[-1]), 0)


def test_threads_share_one_worker_and_each_gets_the_results_for_its_own_text(checker):
    def check(number):
        typos = errors_in(checker.check("rl.toml", texts={"rl.toml": f"key{number} = 1\n{RL}"}))
        return typos, worker_of(checker.check("rl.toml"))

    with ThreadPoolExecutor(6) as pool:
        typos, workers = zip(*pool.map(check, range(12)), strict=True)
    assert list(typos) == [[f"key{number}"] for number in range(12)]
    assert len(set(workers)) == 1


def test_a_result_keeps_its_hints_after_the_checkout_is_gone(checker):
    (result,) = checker.check("rl.toml", "--max-step", "1")
    checker.close()
    shutil.rmtree("prime-rl")
    assert result.diagnostics[0].hint == "did you mean max_steps?"
