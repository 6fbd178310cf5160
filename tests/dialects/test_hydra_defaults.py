"""Which files Hydra's defaults lists include, in which order and at which key."""

import pytest
from pytest import param

from prime_configs import ConfigWarning, compose

GROUPS = {
    "conf/optim/adam": "lr: 1\nname: adam",
    "conf/optim/sgd": "lr: 2\nmomentum: 0",
    "conf/optim/top": "# @package _global_\nlr: 3",
    "conf/actor/base": "n: 1\nm: 1",
    "conf/actor/fsdp": "defaults:\n- ../optim@optim: adam\n- base\n- _self_\nn: 2",
    "conf/actor/rooted": "defaults:\n- /optim: sgd",
    "conf/preset/fast": "# @package _global_\ndefaults:\n- override /optim: sgd\nfast: true",
    "conf/common": "seed: 1",
    "conf/rate/for_adam": "# @package _global_\nseed: 3\nwarm: 1",
    "conf/rate/for_sgd": "# @package _global_\nseed: 4\nwarm: 2",
}
REFERRING = "defaults: [optim: adam, rate: 'for_${optim}', common]"
ADAM, SGD = {"lr": 1, "name": "adam"}, {"lr": 2, "momentum": 0}


@pytest.fixture
def main(tree):
    def main(text):
        tree(GROUPS | {"conf/main": text})
        return "conf/main.yaml"

    return main


@pytest.mark.parametrize(
    ("text", "args", "expected"),
    [
        param("defaults: [optim: adam]", [], {"optim": ADAM}, id="a group lands at its name"),
        param("defaults: [common]\nseed: 2", [], {"seed": 2}, id="the file itself comes last"),
        param("defaults: [_self_, common]\nseed: 2", [], {"seed": 1}, id="unless _self_ says otherwise"),
        param("defaults: [optim@a.b: adam]", [], {"a": {"b": ADAM}}, id="a package"),
        param("defaults: [common@a]", [], {"a": {"seed": 1}}, id="a package for a file"),
        param("defaults: [optim@_here_: adam]", [], ADAM, id="_here_"),
        param("defaults: [optim: top]", [], {"lr": 3}, id="a header"),
        param("defaults: [optim@a: top]", [], {"a": {"lr": 3}}, id="a package beats the header"),
        param("defaults: [actor@a: fsdp]", [], {"a": {"optim": ADAM, "n": 2, "m": 1}}, id="relative to the includer"),
        param("defaults: [actor: rooted]", [], {"actor": {"optim": SGD}}, id="a group from the root"),
        param("defaults: [optim: [adam, sgd]]", [], {"optim": ADAM | SGD}, id="several options"),
        param("defaults: [optional optim: absent, actor: null]", [], {}, id="optional and null"),
        param("defaults: [optim: adam, preset: fast]", [], {"optim": SGD, "fast": True}, id="override in a list"),
        param(
            "defaults: [override hydra/job_logging: none]\nhydra: {run: {dir: '${now:%H}'}}", [], {}, id="Hydra's own"
        ),
        param("defaults: [optim: adam]", ["optim=sgd"], {"optim": SGD}, id="a choice"),
        param(REFERRING, [], {"optim": ADAM, "seed": 1, "warm": 1}, id="a reference keeps its place"),
        param(REFERRING, ["optim=sgd"], {"optim": SGD, "seed": 1, "warm": 2}, id="and follows the choice"),
        param(REFERRING, ["rate=for_sgd"], {"optim": ADAM, "seed": 1, "warm": 2}, id="unless it is overridden"),
        param("defaults: ['optim/${optim}@a', optim: sgd]", [], {"a": SGD, "optim": SGD}, id="one in a file's name"),
        param("defaults: [optim@a: adam]", ["optim@a=sgd"], {"a": SGD}, id="a choice at a package"),
        param("defaults: [optim: adam]", ["optim={lr:5}"], {"optim": ADAM | {"lr": 5}}, id="a table is no choice"),
        param("defaults: [optim: adam]", ["~optim"], {}, id="a group left out"),
        param("optim: {lr: 9}", ["+optim=sgd"], {"optim": SGD}, id="an added group comes last"),
        param(
            "defaults: [optim: sgd, preset: fast]",
            ["optim.lr=7", "optim=adam"],
            {"optim": ADAM | {"lr": 7}, "fast": True},
            id="the command line chooses first, and wins",
        ),
    ],
)
def test_composition(main, text, args, expected):
    assert compose(main(text), args=args, dialect="hydra") == expected


@pytest.mark.parametrize(
    ("text", "args", "place", "said"),
    [
        param("defaults:\n- optim: adamm", [], "conf/main.yaml:2:3", "did you mean adam?", id="a misspelt option"),
        param("defaults: [optim: adam]", ["optim=x"], "optim=x", "choose adam, sgd or top", id="an unknown choice"),
        param("defaults: [optim@a: adam]", ["optim=sgd"], "optim=sgd", "did you mean optim@a?", id="wrong package"),
        param("a: 1", ["optim=sgd"], "optim=sgd", "write +optim=", id="a group that no list has"),
        param("defaults: [optim: adam]", ["+optim=sgd"], "+optim=sgd", "chosen twice", id="added twice"),
        param("defaults: [optim: adam]", ["++optim=sgd"], "++optim=sgd", "config group", id="++ for a group"),
        param("defaults: [optim: adam]", ["optim=null"], "optim=null", "with ~optim", id="null for a group"),
        param("defaults: [optim: adam]", ["~optim=sgd"], "~optim=sgd", "is adam here", id="deleting another option"),
        param("defaults:\n- optim: ???", [], "conf/main.yaml:2:3", "has to be chosen", id="a choice to be made"),
        param("defaults:\n- main", [], "conf/main.yaml:2:3", "include each other", id="a cycle"),
        param("defaults:\n- _self_\n- _self_", [], "conf/main.yaml:3:3", "twice", id="_self_ twice"),
        param("defaults:\n- override optim: sgd\n- common", [], "conf/main.yaml:2:3", "the end", id="early override"),
        param("defaults: {optim: adam}", [], "conf/main.yaml:1:1", "must be a list", id="not a list"),
        param("defaults:\n- optim: 1", [], "conf/main.yaml:2:3", "in quotes", id="a number for an option"),
        param("defaults:\n- optim: ${a}", [], "conf/main.yaml:2:3", "leads to no name", id="a reference"),
        param("a: adam\ndefaults:\n- optim: ${a}", [], "conf/main.yaml:3:3", "names a group", id="one to a key"),
        param("defaults:\n- optim: ['${a}']", [], "conf/main.yaml:2:3", "list of options", id="one in a list"),
        param(REFERRING, ["optim=sdg"], "optim=sdg", "choose adam, sgd or top", id="one to a wrong choice"),
        param(
            "defaults: [optim: adam, preset: '${oc.select:a,fast}']",
            [],
            "conf/preset/fast.yaml:3:3",
            "cannot override",
            id="an override below one",
        ),
        param("defaults:\n- optim@_group_: adam", [], "conf/main.yaml:2:3", "not supported", id="_group_"),
        param("hydra:\n  serchpath: []", [], "conf/main.yaml:2:3", "hydra.searchpath?", id="a misspelt setting"),
        param("a: ${now:%H}", [], "conf/main.yaml:1:4", "unknown resolver now", id="one of Hydra's resolvers"),
    ],
)
def test_refusal(main, refusal, text, args, place, said):
    error = refusal(main(text), args=args, dialect="hydra")
    assert error.place == place
    assert said in str(error)


@pytest.mark.parametrize("entry", ["file://lib/conf", "lib/conf", "pkg://lib.conf", "'file://${oc.env:LIB}/conf'"])
def test_the_search_path_adds_folders_behind_the_primary_one(tree, main, monkeypatch, entry):
    monkeypatch.setenv("LIB", "lib")
    tree({"lib/conf/extra": "far: true", "lib/conf/common": "seed: 9"})
    file = main(f"hydra:\n  searchpath: [{entry}]\ndefaults: [extra, common]")
    assert compose(file, dialect="hydra") == {"far": True, "seed": 1}


def test_an_override_replaces_the_search_path(tree, main):
    tree({"one/extra": "n: 1", "two/extra": "n: 2"})
    file = main("hydra: {searchpath: [one]}\ndefaults: [extra]")
    assert compose(file, args=["hydra.searchpath=[two]"], dialect="hydra") == {"n": 2}


def test_a_folder_of_the_search_path_that_is_missing_gets_a_warning(main):
    with pytest.warns(ConfigWarning, match="no folder .*elsewhere"):
        assert compose(main("hydra: {searchpath: [elsewhere]}\na: 1"), dialect="hydra") == {"a": 1}


def test_only_the_primary_config_sets_the_search_path(tree, main, refusal):
    tree({"conf/inner": "hydra: {searchpath: [conf]}"})
    assert refusal(main("defaults: [inner]"), dialect="hydra").file == "conf/inner.yaml"


def test_keys_that_hydra_loses_get_a_warning(main):
    with pytest.warns(ConfigWarning, match="add _self_"):
        composed = compose(main("defaults: [override hydra/env: default]\na: 1"), args=["+optim=sgd"], dialect="hydra")
    assert composed == {"optim": SGD}


def test_lists_that_multiply_are_cut_short(tree, refusal):
    tree({f"f{n}": f"defaults: [f{n + 1}, f{n + 1}]" for n in range(40)} | {"f40": "a: 1"})
    assert refusal("f0.yaml", dialect="hydra").code == "too-large"


PROGRAM = "import torch\n@hydra.main(config_path='../conf', config_name='main')\ndef main(config): raise SystemExit"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("--config-path conf --config-name main", {"a": 1}),
        ("-cp conf -cn common.yaml seed=2", {"seed": 2}),
        ("--config-dir=conf --config-name=optim/sgd", {"optim": SGD}),
        ("conf/main.yaml --config-name=common", {"seed": 1}),
        ("app/train.py a=2", {"a": 2}),
        ("python3 -m app.train --config-name=common", {"seed": 1}),
        ("-m app.train --config-path=../conf/optim --config-name=sgd", SGD),
        ("+a=1", {"a": 1}),
    ],
)
def test_the_command_line_names_the_primary_config(main, write, line, expected):
    main("a: 1")
    write("app/train.py", PROGRAM)
    assert compose(args=line.split(), dialect="hydra") == expected


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("--config-path=config --config-name=main a=2", "beside the program"),
        ("--config-path=conf --config-name=mian a=2", "did you mean main?"),
        ("--config-name=main", "add --config-path"),
        ("--config-path=conf", "add --config-name"),
        ("conf/main.yaml --config-nmae main", "did you mean --config-name?"),
        ("conf/main.yaml --config-name", "needs a value"),
        ("conf/main.yaml --a 2", "write a=VALUE"),
        ("conf/main.yaml --multirun", "prime-configs sweep"),
        ("-m app.absent a=2", "no such module"),
        ("plain.py", "no single @hydra.main"),
    ],
)
def test_a_command_line_that_is_refused(main, write, refusal, line, said):
    main("a: 1")
    write("plain.py", "print(1)")
    assert said in str(refusal(args=line.split(), dialect="hydra"))


def test_further_layers_are_merged_between_the_files_and_the_overrides(main):
    file = main("defaults: [optim: sgd]")
    composed = compose(file, {"optim": {"lr": 5}, "a": 1}, args=["a=2"], dialect="hydra")
    assert composed == {"optim": SGD | {"lr": 5}, "a": 2}


def test_without_the_dialect_a_defaults_list_gets_a_warning_that_names_it(main):
    with pytest.warns(ConfigWarning, match="pass --dialect hydra"):
        compose(main("defaults: [optim: sgd]"))


def test_an_unknown_dialect_is_refused():
    with pytest.raises(ValueError, match="not 'Hydra'"):
        compose({}, dialect="Hydra")
