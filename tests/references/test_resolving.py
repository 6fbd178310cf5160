import math

import pytest

from prime_configs import ConfigError, compose

WORLD = {
    "steps": 12,
    "warm": False,
    "nothing": None,
    "rate": 3e-7,
    "pick": "policy",
    "route": "policy.size",
    "policy": {"size": 7, "top-k": 5, "42": "digits", "twice": "${.size}${.size}"},
    "ranks": [8, [16, 32], {"id": "last"}],
    "alias": "${policy}",
}
POLICY = {"size": 7, "top-k": 5, "42": "digits", "twice": "77"}


def value_of(text):
    return compose(WORLD, {"here": {"near": "by", "it": text}})["here"]["it"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("${steps}", 12),
        ("${\tsteps }", 12),
        ("${warm}", False),
        ("${nothing}", None),
        ("${policy}", POLICY),
        ("${policy.top-k}", 5),
        ("${policy.42}", "digits"),
        ("${[policy][size]}", 7),
        ("${ranks.1[0]}", 16),
        ("${ranks[2].id}", "last"),
        ("${.near}", "by"),
        ("${.[near]}", "by"),
        ("${..steps}", 12),
        ("${alias.twice}", "77"),
        ("${${pick}.size}", 7),
        ("${[${pick}].size}", 7),
        ("${${route}}", 7),
        ("${steps}\n", "12\n"),
        ("${warm}/${nothing}/${rate}", "False/None/3e-07"),
        ("${ranks.1} ${ranks.2}", "[16, 32] {'id': 'last'}"),
        ("=${policy}", f"={POLICY}"),
        ("$${steps} {} $", "$12 {} $"),
        (r"\${steps} ${steps}", "${steps} 12"),
        (r"\\${steps}", r"\12"),
        (r"\\\${steps", r"\${steps"),
        (r"C:\\dir ${steps}\n", r"C:\\dir 12\n"),
        ("${oc.select:policy.size,1}", 7),
        ("${oc.select:nothing,1}", None),
        ("${oc.select:warm,1}", False),
        ("${oc.select:.near,1}", "by"),
        ("${oc.select:'ranks[1][1]'}", 32),
        ("${oc.select:gone}", None),
        ("${oc.select:ranks.${steps},far}", "far"),
        ("${oc.select:ranks.-1,far}", "far"),
        ("${oc.select:steps.x,1}", 1),
        ("${oc.select:nothing.x,1}", 1),
    ],
)
def test_a_reference_resolves(text, expected):
    value = value_of(text)
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        ("nUll", None),
        ("FALSE", False),
        ("None", "None"),
        ("on", "on"),
        ("-2_048", -2048),
        ("012", "012"),
        ("1__0", "1__0"),
        ("3.", 3.0),
        ("-.25", -0.25),
        ("4e2", 400.0),
        ("+Inf", math.inf),
        ("0.1.2", "0.1.2"),
        ("  s3://a b/c  ", "s3://a b/c"),
        (r"a\,b\=c\ ", "a,b=c "),
        (r"a\z", r"a\z"),
        ("", ""),
        ("'9'", "9"),
        ("'~/é, }'", "~/é, }"),
        (r"'it\'s \n'", r"it's \n"),
        (r"'end\\'", "end\\"),
        (r"'\${steps}'", "${steps}"),
        ("'${oc.select:gone,'in'}'", "in"),
        ("'???'", "???"),
        (" ${steps} ", 12),
        ("'${steps}'", "12"),
        ("v${steps}", "v12"),
        ("[ ]", []),
        ("[x, [2], ${ranks.1}]", ["x", [2], [16, 32]]),
        ("{ }", {}),
        ("{a b: 1,c:{d: null}}", {"a b": 1, "c": {"d": None}}),
    ],
)
def test_a_resolvers_argument_is_parsed(argument, expected):
    value = value_of("${oc.select:gone," + argument + "}")
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("${stepz}", "did you mean steps?"),
        ("${near}", "write ${.near}"),
        ("${HOME}", "${oc.env:HOME}"),
        ("${ranks.3}", "the length of ranks is 3"),
        ("${ranks.-1}", "entries count from 0"),
        ("${ranks.first}", "no index"),
        ("${steps.x}", "steps is a single value"),
        ("${nothing.x}", "nothing is null"),
        ("${...steps}", "above the root"),
        ("${ranks.${steps}}", "has to be text"),
        ("${policy.s${pick}}", "at character 12"),
        ("${policy. size}", "needs a key"),
        ("${policy..size}", "needs a key"),
        ("${}", "needs a key"),
        ("${steps", "not closed"),
        ("${" * 5000, "nested too deeply"),
        ("${eval:2*3}", "unknown resolver eval"),
        ("${PORT:-80}", "${oc.env:PORT,DEFAULT}"),
        ("${oc.select:}", "wrong arguments"),
        ("${oc.select:1,2}", "wrong arguments"),
        ("${oc.select:a,b,c}", "wrong arguments"),
        ("${oc.select:.}", "names no key"),
        ("${oc.select:...steps,1}", "above the root"),
        ("${oc.select:ranks.first,1}", "no index"),
        ("${oc.select:steps,${gone}}", "refers to gone"),
        ("${oc.select:gone,~/x}", "in quotes"),
        ("${oc.select:gone,é}", "in quotes"),
        ("${oc.select:gone,'x}", "closing '"),
        ("${oc.env:PRIME_CONFIGS_UNSET}", "variable PRIME_CONFIGS_UNSET"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_reference_is_an_error(text, said):
    with pytest.raises(ConfigError) as raised:
        value_of(text)
    (error,) = raised.value.diagnostics
    assert (error.code, error.path) == ("bad-reference", "here.it")
    assert said in str(error)


def test_a_list_is_a_level_of_relative_paths():
    assert compose({"k": 1, "items": [2, "${.0}", "${..k}"]})["items"] == [2, 2, 1]


def test_a_path_leads_into_a_default():
    assert compose({"a": "${oc.select:gone,{k: [5]}}", "b": "${a.k.0}"})["b"] == 5


def test_results_and_keys_are_not_scanned():
    assert compose({"${k}": r"\${x}", "raw": r"\${x}", "b": "<${raw}>"}) == {
        "${k}": "${x}",
        "raw": "${x}",
        "b": "<${x}>",
    }


def test_a_variable_is_text_and_so_is_its_default(monkeypatch):
    monkeypatch.setenv("FULL", "${steps}")
    monkeypatch.setenv("EMPTY", "")
    monkeypatch.delenv("UNSET", raising=False)
    texts = ["FULL", "EMPTY,x", "UNSET,80", "UNSET,false", "UNSET,[1]", "UNSET,null"]
    assert [value_of(f"${{oc.env:{text}}}") for text in texts] == ["${steps}", "", "80", "False", "[1]", None]


def test_the_result_shares_nothing():
    layer = {"a": {"items": [1]}, "b": "${a}"}
    composed = compose(layer)
    composed["a"]["items"].append(2)
    assert composed["b"] == layer["a"] == {"items": [1]}


def test_independent_mistakes_come_together_and_each_once(refusal):
    errors = refusal({"a": "${gone}", "b": "${a}", "c": "${oc.select:a,1}", "d": "???", "e": "${d.x}", "f": "${f}"})
    assert {error.path: error.code for error in errors} == {"a": "bad-reference", "d": "missing-value", "f": "cycle"}


def test_every_missing_value_is_named():
    keys = [f"key{number}_" for number in range(120)]
    with pytest.raises(ConfigError) as raised:
        compose({"deep": dict.fromkeys(keys, "???"), "items": [0, "???"], "other": "${oc.select:items.1,2}"})
    assert all(path in str(raised.value) for path in ["items.1", *(f"deep.{key}" for key in keys)])


def test_missing_values_can_be_left_unset(refusal):
    layer = {"judge": {"name": "???", "n": 1}, "copy": "${judge}", "name": "${oc.select:judge.name,none}"}
    assert compose(layer, allow_missing=True) == {"judge": {"n": 1}, "copy": {"n": 1}, "name": "none"}
    assert refusal(layer, {"read": "${judge.name}"}, allow_missing=True)[0].path == "read"
    assert refusal({"items": ["???"]}, allow_missing=True)[0].path == "items.0"


@pytest.mark.parametrize(
    ("layer", "ring"),
    [
        pytest.param({"in": "${p}", "p": "${q}", "q": "x${p}"}, "p -> q -> p", id="two keys"),
        pytest.param({"p": "${oc.select:p,1}"}, "p -> p", id="through a resolver"),
        pytest.param({"p": "${t.${p}}", "t": {}}, "p -> p", id="through a nested reference"),
        pytest.param({"t": {"u": ["${t}"]}}, "t -> t.u -> t.u.0 -> t", id="through a container"),
    ],
)
def test_a_cycle_shows_its_ring(layer, ring, refusal):
    (error,) = refusal(layer)
    assert error.message.endswith(f": {ring}")


def test_passing_through_a_table_is_no_cycle():
    assert compose({"p": {"n": 3, "m": "${q.n}"}, "q": "${p}"})["q"] == {"n": 3, "m": 3}


def test_long_chains_and_rings_do_not_recurse(refusal):
    chain = {f"k{number}": f"${{k{number + 1}}}" for number in range(3000)}
    assert compose(chain, {"k3000": 1})["k0"] == 1
    assert [error.code for error in refusal(chain, {"k3000": "${k0}"})] == ["cycle"]


@pytest.mark.parametrize(
    ("seed", "grow", "limit"),
    [
        ([0], lambda reference: [reference] * 9, "a million values"),
        ("x", lambda reference: reference * 9, "8 MiB"),
        ("x" * 200_000, lambda reference: reference, "8 MiB"),
        ([0], lambda reference: [reference], "64 levels"),
    ],
    ids=["values", "pasted text", "copied text", "depth"],
)
def test_expansion_is_bounded(seed, grow, limit, refusal):
    (error,) = refusal({"k0": seed} | {f"k{n + 1}": grow(f"${{k{n}}}") for n in range(99)})
    assert error.code == "too-large"
    assert limit in error.message
