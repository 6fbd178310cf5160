import math
import sys

import pytest
import yaml

from prime_configs import BaseConfig, ConfigWarning, Options, TrainerConfig, check, compose


class Own(BaseConfig):
    name: str = ""
    sizes: list[int] = []


class Foreign(Own):
    __options__ = Options(references=False, read_by="another program")


@pytest.fixture(autouse=True, params=["libyaml", "python"])
def _parser(request, monkeypatch):
    if request.param == "python":
        monkeypatch.delattr(yaml, "CSafeLoader", raising=False)


def test_a_scalar_has_its_yaml_type(files):
    scalars = {
        "Yes": True,
        "OFF": False,
        "~": None,
        "NULL": None,
        "": None,
        "2_000": 2000,
        "0xA": 10,
        "0b101": 5,
        "017": 15,
        "2:05": 125,
        "3e-4": 0.0003,
        "2.5E2": 250.0,
        "7.": 7.0,
        "-.inf": -math.inf,
        "!!float 2": 2.0,
        "'3e-4'": "3e-4",
        "!!str 5": "5",
        ">-\n  5": "5",
        **{text: text for text in ("y", "None", "fAlse", "09", "0o7", "-.1", ".1e2", "nan", "1999-12-31")},
    }
    composed = compose(*files("".join(f"k{n}: {text}\n" for n, text in enumerate(scalars))))
    assert list(map(repr, composed.values())) == list(map(repr, scalars.values()))


def test_keys_are_text(files):
    assert compose(*files("on: 1\n2: 2\nx.y: 3\n'<<': 4\n")) == {"on": 1, "2": 2, "x.y": 3, "<<": 4}


def test_an_alias_is_a_copy(files):
    assert compose(*files("p: &p {n: 1}\nq: *p\n"), args=["q.n=2"]) == {"p": {"n": 1}, "q": {"n": 2}}


def test_own_keys_beat_merged_ones_and_the_first_merged_wins(files):
    text = "p: &p {n: 1, t: {a: 1}}\nq: &q {n: 2, m: 2}\nr:\n  t: {b: 3}\n  <<: [*p, *q]\n"
    assert compose(*files(text))["r"] == {"n": 1, "m": 2, "t": {"b": 3}}


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("k: 1\nk: 2\n", 2, "k is written twice"),
        ("k: 1\n---\nm: 2\n", 2, "second document"),
        ("k: !!python/name:os.getcwd ''\n", 1, "!!python/name:os.getcwd is not supported"),
        ("k: !mine {}\n", 1, "!mine is not supported"),
        ("k: !!int x\n", 1, "not a valid int"),
        ("k: 1\nm: *gone\n", 2, "no anchor"),
        ("k: &k [*k]\n", 1, "inside its own anchor"),
        ("k: &k 1\nm: &k 2\n", 2, "defined twice"),
        ("k: {<<: 1}\n", 1, "takes a table"),
        ("k: {{ x }}\n", 1, "needs quotes"),
        ("k:\n\tm: 1\n", 2, "not tabs"),
        ("é: 1\nk: 'open\n\n", 2, "closing quote"),
        ("k: 1\nm=2\nn: 3\n", 2, "key: value"),
        ("k: \x07\n", 1, "special characters"),
        ("k: " + "9" * 5000, 1, "too long"),
        ("k: " + "[" * 70 + "]" * 70, 1, "64 levels"),
        ("- 1\n", None, "holds a list"),
        ("word\n", None, "holds a single value"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_an_error(text, line, said, files, refusal):
    (error,) = refusal(*files(text))
    assert (error.file, error.line) == ("1.yaml", line)
    assert said in str(error)


@pytest.mark.parametrize(("seed", "limit"), [("0", "a million values"), ("x" * 9000, "8 MiB")], ids=["values", "text"])
def test_aliases_are_bounded(seed, limit, files, refusal):
    lines = [f"k0: &k0 {seed}", *(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]" for n in range(30))]
    (error,) = refusal(*files("\n".join(lines)))
    assert error.code == "too-large"
    assert limit in error.message


def test_errors_have_lines_and_columns(files):
    report = check(Own, *files("name: é😀\r\nsizes:\r\n  - 1\r\n  - two\r\nnmae: x\r\n"))
    assert [(d.path, d.line, d.column) for d in report.diagnostics] == [("sizes.1", 4, 5), ("nmae", 5, 1)]


def test_an_empty_file_is_an_empty_table_unless_another_program_reads_it(files):
    (empty,) = files("# nothing yet\n")
    assert compose(empty) == {}
    assert check(Own, empty).ok
    assert "holds nothing" in check(Foreign, empty).diagnostics[0].message


def test_a_defaults_list_is_ignored_with_a_warning(files):
    class Declares(BaseConfig):
        defaults: list[str] = []

    (file,) = files("defaults: [base]\n")
    with pytest.warns(ConfigWarning, match="1.yaml:1:1"):
        assert compose(file) == {"defaults": ["base"]}
    assert [(d.severity, d.code) for d in check(Own, file).diagnostics] == [("warning", "hydra-defaults")]
    assert [d.code for d in check(Foreign, file).diagnostics] == ["hydra-defaults", "unknown-key"]
    assert check(Declares, file).diagnostics == ()


def test_without_pyyaml_only_yaml_is_refused(files, monkeypatch):
    monkeypatch.setitem(sys.modules, "yaml", None)
    assert "prime-configs[yaml]" in check(Own, *files("name: x\n")).diagnostics[0].hint
    assert check(Own, *files("name = '${sizes.0}!'", ending="toml"), args=["sizes=[4,5]"]).config.name == "4!"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("```yaml\nmax_steps: 3\n```\n", 1, "code fence"),
        ("Try this:\n\n```\nmax_steps: 3\n```\n", 3, "code fence"),
        ("optim:\n\xa0\xa0lr: 0.1\n", 2, "no-break space"),
        ("max_steps:\xa03\noptim: {}\n", 1, "no-break space"),
        ("max_steps:\xa03\n", 1, "no-break space"),
        ("max_steps\u202f: 3\n", 1, "narrow no-break space"),
    ],
)
def test_what_a_web_page_slips_in_is_named(write, text, line, cause):
    report = check(TrainerConfig, write("a.yaml", text))
    assert not report.ok
    assert [item.line for item in report.diagnostics if cause in (item.hint or "")] == [line]


def test_a_no_break_space_inside_text_is_text(write):
    text = "a: 10\xa0km\nb: '\xa0'\nc: |\n  \xa0x:\xa0\n"
    assert compose(write("a.yaml", text)) == {"a": "10\xa0km", "b": "\xa0", "c": "\xa0x:\xa0\n"}
