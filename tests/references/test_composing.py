import pytest

from prime_configs import compose

SHARED = {"train": {"n": 1, "m": "${.n}"}, "eval": "${train}"}


@pytest.mark.parametrize(
    ("earlier", "later", "expected"),
    [
        pytest.param({"p": {"q": 1}}, {"p": {"r": 2}}, {"p": {"q": 1, "r": 2}}, id="tables merge"),
        pytest.param({"p": 1}, {}, {"p": 1}, id="an empty table keeps all"),
        pytest.param([1, 2], [3], [3], id="a list replaces a list"),
        pytest.param([1], "x", "x", id="text replaces a list"),
        pytest.param("x", {"p": 1}, {"p": 1}, id="a table replaces text"),
        pytest.param({"p": "???"}, None, None, id="null replaces a table"),
        pytest.param(None, "???", None, id="??? keeps null"),
        pytest.param({"p": 1}, "???", {"p": 1}, id="??? keeps a table"),
        pytest.param("???", [1], [1], id="??? is filled in"),
        pytest.param("${unclosed", 1, 1, id="a bad reference is overridden"),
        pytest.param("${gone}", {"p": 1}, {"p": 1}, id="a table replaces a dangling reference"),
        pytest.param("${number}", {"p": 1}, {"p": 1}, id="a table replaces a reference to a number"),
        pytest.param({"p": 1}, "${number}", 5, id="a reference replaces a table"),
        pytest.param("${number}", "???", 5, id="??? keeps a reference"),
        pytest.param(
            "${oc.select:gone,{p: '\\${x}'}}",
            {"q": 2},
            {"p": "${x}", "q": 2},
            id="a table merges into what a resolver gives",
        ),
    ],
)
def test_a_later_value_merges_as_in_omegaconf(earlier, later, expected):
    assert compose({"number": 5, "key": earlier}, {"key": later})["key"] == expected


@pytest.mark.parametrize(("earlier", "later"), [([], {}), ({}, []), ("${items}", {"p": 1}), ("${table}", [1])])
def test_lists_and_tables_do_not_mix(earlier, later, refusal):
    (error,) = refusal({"items": [1], "table": {}, "key": earlier}, {"key": later})
    assert error.path == "key"


def test_a_table_after_null_starts_empty():
    assert compose({"t": {"p": 1}}, {"t": None}, {"t": {"q": 2}}) == {"t": {"q": 2}}
    assert compose({"t": {"p": 1}}, args=["t=null", "t.q=2"]) == {"t": {"q": 2}}


def test_keys_land_on_a_copy_of_what_a_reference_leads_to():
    assert compose(SHARED, {"eval": {"n": 2}}) == {"train": {"n": 1, "m": 1}, "eval": {"n": 2, "m": 2}}


def test_a_file_copies_what_has_been_merged_so_far():
    assert compose(SHARED, {"train": {"n": 9}, "eval": {}})["eval"]["n"] == 9
    assert compose(SHARED, {"eval": {}, "train": {"n": 9}})["eval"]["n"] == 1
    assert compose(SHARED, {"eval": {}}, args=["train.n=9"])["eval"]["n"] == 1


@pytest.mark.parametrize("step", [1, -1])
def test_overrides_copy_the_same_in_either_order(step):
    composed = compose(SHARED, {"test": "${eval}"}, args=["train.n=9", "eval.e=2", "test.t=3"][::step])
    assert composed["test"] == {"n": 9, "m": 9, "e": 2, "t": 3}


def test_copies_are_bounded(refusal):
    doubling = [{f"k{n + 1}": {"p": f"${{k{n}}}", "q": f"${{k{n}}}"}} for n in range(40)]
    touching = [{f"k{n + 1}": {"p": {}, "q": {}}} for n in range(40)]
    errors = refusal({"k0": {"text": "x" * 1000}}, *doubling, *touching[:14])
    assert {error.code for error in errors} == {"too-large"}


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        pytest.param(["k=2e-3"], 0.002, id="an exponent"),
        pytest.param(["k=no"], False, id="a YAML boolean"),
        pytest.param(["k=None"], "None", id="None is text"),
        pytest.param(["k="], None, id="nothing is null"),
        pytest.param(["k='7'"], "7", id="quotes make text"),
        pytest.param(["k=x,y=z # why"], "x,y=z", id="a comment is dropped"),
        pytest.param(["k=[x,2]"], ["x", 2], id="a list"),
        pytest.param(["k={p: 1}", "k={q: 2}"], {"p": 1, "q": 2}, id="tables merge"),
        pytest.param(["k={p:1,q:[off,x]}"], {"p": 1, "q": [False, "x"]}, id="a table without blanks"),
        pytest.param(["k=1", "k.Top-P.0=2"], {"Top-P": {"0": 2}}, id="keys replace a number"),
        pytest.param(["k=2", "k=???"], 2, id="??? keeps the value"),
        pytest.param(["k=['${n}']", "n=1"], [1], id="a reference in a list"),
        pytest.param(["k=[1, {p: 2}]", "k.0=5", "k[1].p=6", "k.2=7"], [5, {"p": 6}, 7], id="indices"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*starts a comment")
def test_an_override_is_read_as_yaml(args, expected):
    assert compose(args=args)["k"] == expected


@pytest.mark.parametrize(
    ("word", "said"),
    [
        ("+k=1", "drop the +"),
        ("~k", "k=null"),
        ("=1", "not an override"),
        ("k", "not an override"),
        ("--k=1", "no flags"),
        ("k..p=1", "not an override"),
        ("k=[1", "not valid YAML"),
        ("k=[${n}]", "needs quotes"),
        ("items.5=1", "no entry 5"),
        ("items.p=1", "is a list"),
    ],
)
def test_a_bad_override_is_an_error(word, said, refusal):
    (error,) = refusal({"items": [1]}, args=[word])
    assert error.origin == word
    assert said in str(error)


def test_formats_mix_and_keep_their_own_scalars(files):
    toml = files('rate = "1e-5"\nname = "???"\n[t]\nk = "${name}"\n', ending="toml")
    json = files('{"name": "off", "none": "None"}', ending="json")
    assert compose(*toml, *json) == {"rate": "1e-5", "name": "off", "t": {"k": "off"}, "none": "None"}


def test_an_error_points_at_the_layer_whose_value_stands(files, refusal):
    (error,) = refusal(*files("n: 1\nk: ${gone}\n", "k: ???\n"))
    assert (error.file, error.line, error.column) == ("1.yaml", 2, 4)
