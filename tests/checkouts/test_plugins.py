"""Plugins come from the checkout, its .venv and --import-path. One that is not found does not stop the rest."""

import jsonschema
import pytest

BARE = "[trainer]\n[orchestrator]\n[[orchestrator.train.source]]\n"
pytestmark = pytest.mark.slow  # Most start a worker of their own.

PLUGIN = """\
import verifiers.v1 as vf
class Config(vf.TasksetConfig):
    words: int = 1
class Spelling(vf.Taskset):
    config = Config
__all__ = ["Spelling"]
"""
SITE = "prime-rl/.venv/lib/python3.12/site-packages"


def test_a_missing_plugin_gets_the_nearest_id_and_keeps_its_keys(judge):
    report = judge(f"{BARE}env.taskset = {{ id = 'countng', anything = 1 }}\nenv.own_role.model = 'a'\n")
    (item,) = report.diagnostics
    assert (report.ok, item.severity, item.code, item.line) == (True, "warning", "unknown-plugin", 4)
    assert item.hint.startswith('did you mean "counting"?')
    env = report.config.model_dump()["orchestrator"]["train"]["source"][0]["env"]
    assert (env["taskset"], env["own_role"]) == ({"id": "countng", "anything": 1}, {"model": "a"})


def test_the_rest_is_still_judged(judge):
    report = judge(f"{BARE}env.agent.harness = {{ id = 'nul', x = 1 }}\nenv.taskset = {{ id = 'counting', y = 1 }}\n")
    assert [(item.code, item.line) for item in report.diagnostics] == [("unknown-plugin", 4), ("unknown-key", 5)]
    assert '"null"' in report.diagnostics[0].hint


@pytest.mark.parametrize(
    "more",
    [
        pytest.param("[orchestrator]\ngroup_size = 3\n", id="a rule that names one of its keys"),
        pytest.param("[deployment]\nnum_train_gpus = 8\n[orchestrator]\n", id="a rule of the root"),
    ],
)
def test_a_missing_plugins_keys_hide_no_broken_rule(judge, more):
    source = "[[orchestrator.train.source]]\nenv.taskset = { id = 'other', batch_size = 1, gpus = 1, name = 'a' }\n"
    report = judge(f"[trainer]\n{more}{source}")
    assert sorted(item.code for item in report.diagnostics) == ["conflict", "unknown-plugin"]


def test_what_is_not_checked_is_named_in_a_few_words(clone, run, write):
    def not_checked(text):
        write("rl.toml", text)
        (result,) = run("validate rl.toml --release ./prime-rl --json").json["results"]
        said = [item["message"] for item in result["diagnostics"]]
        return [item["what"] for item in result["not_checked"] if item["why"].startswith(tuple(said))]

    assert not_checked(f"{BARE}env.taskset.id = 'counting'\n") == []
    assert not_checked(f"{BARE}env.taskset = {{ id = 'word-sums', x = 1 }}\n") == ["plugin word-sums"]
    assert not_checked("[trainer]\n[orchestrator]\nallowed_hosts = ['a']\n") == ["orchestrator.allowed_hosts"]
    clone.on_validation("httpx.Client()")
    assert not_checked("[trainer]\n[orchestrator]\n") == ["a rule in rl.py"]


def test_an_id_from_a_hub_installs_nothing(judge):
    assert judge(f"{BARE}env.taskset.id = 'someone/counting@1.0'\n").diagnostics == ()
    assert [item.code for item in judge(f"{BARE}env.taskset.id = 'someone/x'\n").diagnostics] == ["unknown-plugin"]


@pytest.mark.parametrize(
    ("files", "options"),
    [
        pytest.param({"mine/spelling.py": PLUGIN}, "--import-path mine", id="--import-path"),
        pytest.param(
            {"mine/spelling.py": PLUGIN, "pyproject.toml": "[tool.prime-configs]\nimport-path = ['mine']"},
            "",
            id="the project's import-path",
        ),
        *(
            pytest.param({code: PLUGIN, f"{project}/pyproject.toml": ""}, "--import-path mine", id=code)
            for project, code in [
                ("mine/spelling", "mine/spelling/spelling/__init__.py"),
                ("mine/text/s", "mine/text/s/spelling.py"),
                ("mine", "mine/src/spelling.py"),
            ]
        ),
        pytest.param({f"{SITE}/spelling.py": PLUGIN}, "", id="installed in .venv"),
        pytest.param({"mine/spelling.py": PLUGIN, f"{SITE}/_spelling.pth": "../../../../../mine"}, "", id="editable"),
        pytest.param(
            {
                f"{SITE}/spelling.py": "from base import Spelling, __all__",
                f"{SITE}/base.py": PLUGIN,
                f"{SITE}/base-1.dist-info/METADATA": "Requires-Dist: verifiers>=0.3",
            },
            "",
            id="built on another",
        ),
        pytest.param(
            {f"prime-rl/deps/envs/environments/text/s/{name}": PLUGIN for name in ("spelling.py", "pyproject.toml")},
            "",
            id="in a submodule",
        ),
    ],
)
def test_a_plugin_is_found(clone, run, write, files, options):
    for name, text in files.items():
        write(name, text)
    write("rl.toml", f"{BARE}env.taskset = {{ id = 'spelling', wordz = 2 }}\n")
    status, out, _ = run(f"validate rl.toml --release ./prime-rl {options}")
    assert (status, "did you mean words?" in out) == (1, True)


def test_a_plugin_beside_the_config_is_never_run(clone, run, write):
    write("spelling.py", "raise SystemExit('ran')")
    write("rl.toml", f"{BARE}env.taskset.id = 'spelling'\n")
    assert "is not found" in run("validate rl.toml --release ./prime-rl").out


def test_a_plugin_that_needs_a_real_package_to_import_goes_unchecked(clone, run, write):
    write("mine/spelling.py", f"import nltk\nfirst, second = nltk.words()\n{PLUGIN}")
    write("rl.toml", f"{BARE}env.taskset = {{ id = 'spelling', wordz = 2 }}\n")
    status, out, _ = run("validate rl.toml --release ./prime-rl --import-path mine")
    assert (status, "cannot be imported" in out, "nltk.words" in out) == (0, True, True)


def test_a_broken_plugin_is_an_error_at_its_id(clone, run, write):
    write("mine/spelling.py", "def (")
    write("rl.toml", f"{BARE}env.taskset.id = 'spelling'\n")
    status, out, _ = run("validate rl.toml --release ./prime-rl --import-path mine")
    assert (status, "rl.toml:4" in out, "SyntaxError" in out, "spelling.py:1" in out) == (1, True, True, True)


def test_real_imports_take_the_place_of_placeholders(clone, run, write):
    write(f"{SITE}/httpx.py", "class URL:\n    def __init__(self, url):\n        self.host = url[8:].lower()\n")
    write("rl.toml", "[trainer]\n[orchestrator]\nallowed_hosts = ['EXAMPLE']\n")
    assert run("validate rl.toml --release ./prime-rl").status == 0
    status, out, _ = run("validate rl.toml --release ./prime-rl --real-imports")
    assert (status, "that is no host" in out) == (1, True)


def test_a_plugins_key_at_the_wrong_level_is_shown_its_place(judge):
    (item,) = judge(f"{BARE}env.taskset.id = 'counting'\nenv.highest = 3\n").diagnostics
    assert item.hint == "it belongs at orchestrator.train.source.0.env.taskset.highest"


@pytest.mark.parametrize(
    ("value", "hint"),
    [
        pytest.param("'counting'", 'write taskset = { id = "counting" }', id="an id"),
        pytest.param("[{ id = 'counting' }]", "it is one table, so it needs single brackets", id="a list"),
    ],
)
def test_a_value_that_their_code_takes_for_a_table_is_told_as_a_wrong_type(judge, value, hint):
    (item,) = judge(f"{BARE}env.taskset = {value}\n").diagnostics
    assert (item.code, item.line, item.hint.startswith(hint)) == ("bad-value", 4, True)


def test_an_id_with_a_dot_is_only_not_found(judge):
    assert [item.code for item in judge(f"{BARE}env.taskset.id = 'my.env'\n").diagnostics] == ["unknown-plugin"]


def test_a_key_that_only_the_usual_env_has_gets_the_keys_of_this_one(clone, run, write):
    clone.edit("_built(SingleAgentEnvConfig,", "_built(EnvConfig,", "deps/verifiers/verifiers/v1/__init__.py")
    write("rl.toml", f"{BARE}env.taskset.id = 'counting'\nenv.agent.max_turns = 1\n")
    assert "hint: the keys here are taskset\n" in run("validate rl.toml --release ./prime-rl").out


def test_a_missing_key_is_placed_although_their_error_skips_a_level(clone, run, write):
    clone.edit("(*path, kind))", "path)", "deps/verifiers/verifiers/v1/__init__.py")
    write("mine/spelling.py", "from typing import Literal\n" + PLUGIN.replace("int = 1", "Literal['few', 'many']"))
    write("rl.toml", f"{BARE}env.taskset.id = 'spelling'\n")
    out = run("validate rl.toml --release ./prime-rl --import-path mine").out
    assert "env.taskset.words is required" in out and 'set it to "few" or "many"' in out and "1 error" in out


@pytest.mark.parametrize("statement", ["import inner", "import importlib; importlib.import_module('inner')"])
def test_what_a_real_package_imports_gets_no_placeholder_either(clone, run, write, statement):
    write(f"{SITE}/httpx.py", statement)
    write(f"{SITE}/inner.py", "try:\n    import speedups\nexcept ImportError:\n    pass\nelse:\n    raise SystemExit")
    assert run("validate rl.toml --release ./prime-rl --real-imports").status == 0


def keys_found(run, query, options=""):
    keys = run(f"keys {query} --kind rl --json --release ./prime-rl {options}").json["keys"]
    return [(key["path"].removeprefix("orchestrator.train.source.*.env."), key["variants"]) for key in keys]


def test_a_search_for_a_plugins_id_finds_only_the_keys_that_it_adds(clone, run):
    selector = "orchestrator.train.source.*.env.taskset.id"
    assert keys_found(run, "counting") == [("taskset.highest", {selector: ["counting"]})]


def test_a_search_finds_the_keys_of_the_env_that_a_taskset_brings(clone, run, write):
    write("mine/spelling.py", f"{PLUGIN}class Duel(vf.EnvConfig):\n    rounds: int = 2\n")
    loader = "def env_config_type(taskset_id, env_id=''):\n    return importlib.import_module(taskset_id).Duel\n"
    clone.edit("def config_class(", f"{loader}def config_class(", "deps/verifiers/verifiers/v1/loaders.py")
    clone.edit("    taskset:", "    id: str = ''\n    taskset:", "deps/verifiers/verifiers/v1/__init__.py")
    selector = {"orchestrator.train.source.*.env.taskset.id": ["spelling"]}
    assert keys_found(run, "spelling", "--import-path mine") == [("taskset.words", selector), ("rounds", selector)]


def test_a_search_imports_no_package_that_is_not_a_plugin(clone, run, write):
    write(f"{SITE}/spelling.py", "import os; os._exit(1)")
    assert keys_found(run, "spelling") == []


@pytest.mark.parametrize("value", ["3", "[1]", "true"])
def test_an_id_that_is_not_text_is_one_wrong_type(judge, value):
    (item,) = judge(f"{BARE}env.taskset.id = {value}\n").diagnostics
    assert (item.code, item.line, "must be text" in item.message) == ("bad-value", 4, True)


@pytest.mark.parametrize(("keys", "lines"), [("words = 2", [5]), ("", [])], ids=["written", "left to its default"])
def test_a_value_whose_type_is_a_placeholder_is_said_to_go_unchecked(clone, run, write, keys, lines):
    write("mine/spelling.py", "import nltk\n" + PLUGIN.replace("words: int", "words: nltk.Level"))
    write("rl.toml", f"{BARE}env.taskset.id = 'spelling'\n{keys and 'env.taskset.'}{keys}\n")
    (result,) = run("validate rl.toml --release ./prime-rl --import-path mine --json").json["results"]
    assert [item["line"] for item in result["diagnostics"] if "nltk.Level" in item["message"]] == lines


def test_a_hint_has_a_plugins_keys_although_its_source_breaks_a_rule(clone, run, write):
    sources = "packages/prime-rl-configs/src/prime_rl/configs/sources.py"
    clone.edit("if not self.env.taskset.id:", "if self.env.taskset.id:", sources)
    write("rl.toml", f"{BARE}env.taskset = {{ id = 'counting', higest = 1 }}\n")
    assert "did you mean highest?" in run("validate rl.toml --release ./prime-rl").out


def test_the_json_schema_has_the_keys_of_each_plugin_that_is_found(clone, run, write):
    write("mine/s/pyproject.toml", "")
    write("mine/s/word_sums.py", PLUGIN)
    write("mine/s/exits.py", "__all__ = []\nraise SystemExit")
    write("mine/s/script.py", PLUGIN.replace("__all__", "globals()['__' 'all__']"))
    validator = jsonschema.Draft202012Validator(run("schema rl --release ./prime-rl --import-path mine").json)

    def takes(**taskset):
        return validator.is_valid({"orchestrator": {"train": {"source": [{"env": {"taskset": taskset}}]}}})

    assert takes(id="word-sums", words=2) and takes(id="counting", highest=2)
    assert not any([takes(id="word-sums", words="2"), takes(id="word_sums", highest=2), takes(id="counting", words=2)])
    assert all(takes(id=other, anything=1) for other in ("missing", "exits", "script"))
    assert not takes(id=3)
