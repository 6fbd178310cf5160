"""Runs the cases in this folder. README.md says where they are from, and what their keys mean."""

import functools
import io
import json
import os
import re
from pathlib import Path
from unittest import mock

import pytest

import prime_configs as pc
from prime_configs.commands.main import main

HERE = Path(__file__).parent

pytestmark = pytest.mark.filterwarnings("ignore::prime_configs.ConfigWarning")


def cases_in(path):
    return [json.loads(line) | {"folder": path.parent.name} for line in path.read_text(encoding="utf-8").splitlines()]


def each_case(*patterns):
    found = []
    for path in sorted(path for pattern in patterns for path in HERE.glob(pattern)):
        name = path.relative_to(HERE).with_suffix("").as_posix()
        found += [pytest.param(case, id=f"{name}/{case['id'][:100]}") for case in cases_in(path)]
    assert found, patterns
    return pytest.mark.parametrize("case", found)


@pytest.fixture(scope="session")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("recorded")


@pytest.fixture
def args(case, scratch, request, monkeypatch):
    """The case's command line, in a working folder that has its files. Making a folder for each would be slow."""
    monkeypatch.chdir(request.getfixturevalue("tmp_path") if "files" in case else scratch)
    return written(case)


def written(case):
    for name, text in (case.get("files", {}) | ({"case.toml": case["toml"]} if "toml" in case else {})).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text.encode())
    return ["@", "case.toml"] * ("toml" in case) + case.get("args", [])


def by_key(value, path=()):
    """Each value by its dotted key, spelled as in the cases."""
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        value = dict(enumerate(value))
    if isinstance(value, dict) and value:
        return {key: leaf for name, inner in value.items() for key, leaf in by_key(inner, (*path, str(name))).items()}
    if isinstance(value, str):
        value = None if value == "None" else value.replace(os.getcwd(), "<cwd>")
    return {".".join(path): value}


def assert_same(found, expected):
    """Python takes true for 1, which a config must not."""
    assert found == expected
    assert [key for key, value in found.items() if isinstance(value, bool) != isinstance(expected[key], bool)] == []


@functools.cache
def baselines(release):
    return json.loads((HERE / release / "baselines.json").read_text())


@each_case("*/rules-*.jsonl", "*/command-line.jsonl")
def test_the_verdict_and_the_values_are_prime_rls(case, args):
    assert_as_prime_rl(case, args)


@pytest.mark.slow
@pytest.mark.parametrize("file", ["fields.jsonl", "mixes.jsonl"])
@pytest.mark.parametrize("release", ["0.5.1", "0.8"])
@pytest.mark.usefixtures("write")
def test_they_are_for_the_generated_cases_too(release, file):
    """These are thousands, and a test for each would take pytest longer than it takes us to judge them."""
    wrong = {}
    for case in cases_in(HERE / release / file):
        try:
            assert_as_prime_rl(case, written(case))
        except AssertionError as error:
            wrong[case["id"]] = str(error)
    assert wrong == {}


def test_no_file_of_a_release_is_left_out():
    names = {path.name for path in HERE.glob("0.*/*.jsonl") if not path.name.startswith("rules-")}
    assert names == {"command-line.jsonl", "fields.jsonl", "mixes.jsonl"}


def assert_as_prime_rl(case, args):
    report = pc.check(pc.schema_for(case["kind"], case["folder"]), args=args)
    assert report.ok == (case["verdict"] == "ok"), report.diagnostics
    if config := report.config:
        baseline = baselines(case["folder"])[case["kind"]]
        expected = {key: baseline[key] for key in baseline.keys() - set(case.get("gone", ()))} | case.get("set", {})
        assert_same(by_key(config.model_dump(mode="json")), expected)
        if not case["id"].startswith("real-null"):  # At the top of an rl file, TOML cannot say what JSON's null does.
            assert pc.loads(type(config), pc.dumps(config)) == config


@each_case("diagnostics.jsonl")
def test_a_mistake_is_named_at_its_line(case, args):
    report = pc.check(pc.schema_for(case["kind"], "0.5.1"), args=args)
    assert report.ok == (case["verdict"] == "ok")
    assert not (case.get("quiet") and report.diagnostics)
    if "errors" in case:
        assert [item.severity for item in report.diagnostics].count("error") == case["errors"]
    for wanted in case["expect"]:
        alike = [item for item in report.diagnostics if item.severity == wanted["severity"]]
        if "line" in wanted:
            alike = [item for item in alike if (item.file, item.line) == (wanted["file"], wanted["line"])]
        assert any(all(word in str(item) for word in wanted["mentions"]) for item in alike), report.diagnostics


@each_case("migrations.jsonl")
def test_a_migrated_file_means_the_same_and_keeps_its_comments(case):
    migrate = functools.partial(pc.migrate, to=case["to"], kind=case["kind"])
    result = migrate(case["toml"])
    assert ("manual" if result.manual else "migrated") == case["outcome"], result.manual
    comments = re.findall(r"#(.*)", re.sub(r"""("[^"\n]*"|'[^'\n]*')|(#.*)""", r"\2", case["toml"]))
    assert [comment for comment in comments if comment.strip() not in result.text] == []
    if not result.manual:
        assert migrate(result.text).text == result.text
        schema = pc.schema_for(case["kind"], case["to"])
        configs = (pc.loads(schema, text) for text in (result.text, case.get("expected", result.text)))
        assert_same(*(by_key(config.model_dump(mode="json")) for config in configs))


@each_case("references.jsonl")
def test_the_composed_table_is_omegaconfs(case, args):
    with mock.patch.dict(os.environ, case.get("env", {}), clear=True):
        if case["verdict"] == "ok":
            found = pc.compose(*case.get("files", ()), args=args)
            assert json.dumps(found, sort_keys=True) == json.dumps(case["expected"], sort_keys=True)
        else:
            with pytest.raises(pc.ConfigError) as raised:
                pc.compose(*case.get("files", ()), args=args)
            assert [key for key in case.get("missing", ()) if key not in str(raised.value)] == []


@each_case("commands/*.jsonl")
@pytest.mark.usefixtures("args")
def test_a_command_says_what_it_should(case, capsys, monkeypatch):
    def run(words, stdin=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        status, (out, err) = main(words), capsys.readouterr()
        return status, out, out + err

    for words in case.get("before", ()):
        status, _, output = run(words)
        if case.get("may_refuse") and status == 1 and "error[manual]" in output:
            return  # Leaving a change to the user is one of the right answers.
        assert status == 0, output

    status, out, output = run(case["run"], case.get("stdin", ""))
    assert status in case.get("exit", [0]), output
    assert [text for text in case.get("says", ()) if text not in output] == [], output
    assert [text for text in case.get("never", ()) if text in output] == [], output
    assert [name for name in case.get("keeps", ()) if Path(name).read_text() != case["files"][name]] == []
    if "same_as" in case:
        assert_same(by_key(json.loads(out)), by_key(json.loads(run(case["same_as"])[1])))
